#include "command.h"

#include "output/terminal.h"
#include "toolprof/emscripten.h"
#include "toolprof/log_folder.h"

static int run(G_GNUC_UNUSED char **operands, GError **error)
{
    g_autofree char *folder = log_folder_default();
    guint count = 0;
    if (!log_folder_clear(folder, &count, error) || !emscripten_clear(&count, error))
        return EXIT_FAILURE;
    terminal_line(stderr, STYLE_PLAIN, "Deleted %u log%s", count, count == 1 ? "" : "s");
    return EXIT_SUCCESS;
}

const struct command command_clear = {
    .name = "clear",
    .summary = "Delete pending logs, Emscripten's too",
    .details = "The logs of a `record` that is still running are left alone.",
    .run = run,
};
