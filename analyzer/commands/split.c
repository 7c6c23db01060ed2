#include "command.h"

#include "analysis/profile/stacks.h"
#include "output/profile/split_pages.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON instead of a table"},
    {0},
};

static int run(char **operands, GError **error)
{
    g_autoptr(SplitFile) file = split_file_read(operands[0], error);
    if (!file)
        return EXIT_FAILURE;
    const char *path = command_trace_path(operands[1]);
    g_autoptr(Trace) trace = trace_load(path, error);
    if (!trace)
        return EXIT_FAILURE;
    g_autoptr(Profile) profile = stacks_of_build(trace);
    g_autoptr(Split) split = split_profile(profile, file, SPLIT_TOOLPROF);
    struct profile_page page = {.title = path};
    return command_status(split_pages_write(split, file, &page, as_json, error));
}

const struct command command_split = {
    .name = "split",
    .operands = "SPLITFILE [TRACE]",
    .summary = "Divide a build's CPU time among programs and functions that you name",
    .details = "Each line of SPLITFILE is a label and a name, such as\n"
               "  templates instantiate_decl\n"
               "  link ld*\n"
               "A stack belongs to the first line that matches any of its programs or functions.\n"
               "A page for each label is written beside SPLITFILE.\n"
               "\n"
               "TRACE defaults to " TRACE_DEFAULT_PATH ".",
    .options = options,
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
