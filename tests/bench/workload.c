/* workload RESULT spawn N | reopen N | open N | run COMMAND...
 *
 * Does some work and writes its wall and CPU seconds to RESULT. Timed from inside, the figure is
 * what the work suffers under a tool, without that tool's own start or report. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double cpu_s(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void run(char **argv)
{
    pid_t pid = 0;
    int status = 0;
    if (posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ) || waitpid(pid, &status, 0) < 0 ||
        status)
        exit(EXIT_FAILURE);
}

/* The files are named 0, 1, ... in the folder "files". */
static void open_files(long times, long files)
{
    for (long i = 0; i < times; i++) {
        char path[32];
        snprintf(path, sizeof path, "files/%ld", i % files);
        if (close(open(path, O_RDONLY)) != 0)
            exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    long times = strtol(argv[3], NULL, 10);
    double start_s = now_s(), cpu_before_s = cpu_s(RUSAGE_SELF);
    if (strcmp(argv[2], "spawn") == 0)
        while (times--)
            run((char *[]){"/bin/true", NULL});
    else if (strcmp(argv[2], "run") == 0)
        run(argv + 3);
    else
        open_files(times, strcmp(argv[2], "reopen") == 0 ? 1 : 5000);

    double wall_s = now_s() - start_s;
    FILE *result = fopen(argv[1], "w");
    if (!result)
        return EXIT_FAILURE;
    fprintf(result, "%f %f\n", wall_s, cpu_s(RUSAGE_SELF) - cpu_before_s + cpu_s(RUSAGE_CHILDREN));
    return fclose(result);
}
