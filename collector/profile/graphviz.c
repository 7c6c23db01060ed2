#include "toolprof/graphviz.h"

#include "toolprof/error.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Runs in the child. Its input is a file, not a pipe, which dot would break by stopping early. */
static void prepare_child(gpointer input_fd)
{
    struct rlimit limit = {GRAPHVIZ_MAX_CPU_S, GRAPHVIZ_MAX_CPU_S};
    setrlimit(RLIMIT_CPU, &limit);
    dup2(GPOINTER_TO_INT(input_fd), STDIN_FILENO);
}

static void explain_failure(int status, char *complaint, GError **error)
{
    if (WIFSIGNALED(status)) {
        error_fail(error, "Graphviz ended by signal %d (%s); it is given %d s of CPU time",
                   WTERMSIG(status), g_strsignal(WTERMSIG(status)), GRAPHVIZ_MAX_CPU_S);
        return;
    }
    const char *words = g_strdelimit(g_strstrip(complaint), "\n", ' ');
    const char *lead = "Error: <stdin>: ";
    error_fail(error, "%.500s", g_str_has_prefix(words, lead) ? words + strlen(lead) : words);
}

char *graphviz_run(const char *format, const char *source, GError **error)
{
    g_autofree char *dot = g_find_program_in_path("dot");
    if (!dot) {
        error_fail(error, "call graphs need Graphviz: install the package graphviz, which has dot");
        return NULL;
    }
    g_autoptr(FILE) input = fdopen(memfd_create("graph", MFD_CLOEXEC), "w+");
    if (!input || fputs(source, input) < 0 || fseek(input, 0, SEEK_SET) != 0) {
        error_from_errno(error, "Graphviz's input");
        return NULL;
    }

    char *arguments[] = {dot, "-q", "-T", (char *)format, NULL};
    /* A shell that records everything it starts should not record this. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TOOLPROF", "0", TRUE);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, arguments, environment, G_SPAWN_DEFAULT, prepare_child,
                      GINT_TO_POINTER(fileno(input)), &output, &complaint, &status, error))
        return NULL;
    if (status != 0) {
        explain_failure(status, complaint, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}
