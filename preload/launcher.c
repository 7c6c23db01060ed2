/* toolprof-launch FD COMMAND...: how `record` starts a build.
 *
 * It runs under the shim, so the build's first program gets the same care as every later one, even
 * if it is static or 32-bit. If the exec fails, its errno goes to FD. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    int fd = (int)strtol(argv[1], NULL, 10);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    execvp(argv[2], argv + 2);
    int failure = errno;
    return write(fd, &failure, sizeof failure) == sizeof failure ? EXIT_SUCCESS : EXIT_FAILURE;
}
