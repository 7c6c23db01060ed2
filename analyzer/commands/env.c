#include "command.h"

#include "record/preload.h"
#include "toolprof/log_folder.h"

#include <stdio.h>

static void print_export(const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    printf("export %s=%s\n", name, quoted);
}

static int run(G_GNUC_UNUSED char **operands, GError **error)
{
    g_autofree char *logs = log_folder_default();
    g_autofree char *shim_folder = log_folder_make(logs, error) ? preload_folder(error) : NULL;
    if (!shim_folder)
        return EXIT_FAILURE;
    g_autofree char *preload = preload_variable(shim_folder);
    print_export("LD_PRELOAD", preload);
    print_export("TOOLPROF", "1");
    print_export("TOOLPROF_DIR", logs);
    return EXIT_SUCCESS;
}

const struct command command_env = {
    .name = "env",
    .summary = "Print shell exports that record every later command",
    .details = "  eval \"$(toolprof env)\"\n"
               "  ./configure && make\n"
               "  toolprof report\n"
               "\n"
               "`export TOOLPROF=0` stops the recording.",
    .run = run,
};
