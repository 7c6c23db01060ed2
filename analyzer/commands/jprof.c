/* `jprof`, and `split-profile`, which takes the same options. */
#include "command.h"

#include "output/profile/jprof.h"

static struct jprof_request request = {JPROF_QUERY_ALL};
static char *output_folder;
static gboolean all_sections;

/* split-profile takes those after the first two. */
static const GOptionEntry options[] = {
    {"cleo", 0, 0, G_OPTION_ARG_NONE, &request.as_text, "Write each sample as text, not a page"},
    {"output-dir", 0, 0, G_OPTION_ARG_FILENAME, &output_folder, "Write DIR/LOG.html", "DIR"},
    {"include", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.query.include,
     "Keep only samples that contain this or another included function", "NAME"},
    {"exclude", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.query.exclude,
     "Drop samples that contain this function", "NAME"},
    {"depth", 's', 0, G_OPTION_ARG_INT, &request.query.depth,
     "Count only the innermost N frames (at least 2)", "N"},
    {"threads", 't', 0, G_OPTION_ARG_NONE, &request.by_thread, "Report on each thread apart"},
    {"only-thread", 'T', 0, G_OPTION_ARG_INT, &request.query.thread, "Report on one thread", "ID"},
    {"last", 0, 0, G_OPTION_ARG_NONE, &request.query.last, "Use only the last section"},
    {"start", 0, 0, G_OPTION_ARG_INT, &request.query.start, "Begin with section N, from 0", "N"},
    {"end", 0, 0, G_OPTION_ARG_INT, &request.query.end, "Stop before section M", "M"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &all_sections, "Use all sections, which is the default"},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &request.verbose, "Say what was read"},
    {0},
};

/* Where the page of each log goes. */
static GStrv page_paths(char **logs, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, g_strv_length(logs) + 1);
    for (guint i = 0; logs[i]; i++) {
        g_autofree char *path =
            output_folder ? g_strdup_printf("%s/%s.html", output_folder, basename(logs[i]))
            : logs[1]     ? g_strconcat(logs[i], ".html", NULL)
                          : g_strdup("-");
        if (output_folder && g_strv_contains((const char *const *)paths, path)) {
            error_usage(error, "two logs would both be written to %s", path);
            return NULL;
        }
        paths[i] = g_steal_pointer(&path);
    }
    if (output_folder && g_mkdir_with_parents(output_folder, 0777) != 0) {
        error_from_errno(error, output_folder);
        return NULL;
    }
    return g_steal_pointer(&paths);
}

static int run_jprof(char **operands, GError **error)
{
    char **logs = operands + 1;
    g_auto(GStrv) paths = page_paths(logs, error);
    if (!paths)
        return EXIT_FAILURE;
    for (guint i = 0; logs[i]; i++) {
        g_autoptr(JprofLog) log = jprof_log_read(logs[i], operands[0], error);
        if (!log || !jprof_write(log, logs[i], &request, paths[i], error))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int run_split_profile(char **operands, GError **error)
{
    g_autoptr(SplitFile) file = split_file_read(operands[1], error);
    if (!file)
        return EXIT_FAILURE;
    g_autoptr(JprofLog) log = jprof_log_read(operands[3], operands[2], error);
    return command_status(log && jprof_write_split(log, operands[3], &request, file, error));
}

const struct command command_jprof = {
    .name = "jprof",
    .operands = "PROGRAM LOG...",
    .summary = "Turn the logs of Mozilla's jprof into pages, as jprof does",
    .details = "One log's page goes to standard output; several logs give LOG.html each.\n"
               "Libraries are found through jprof-map. A NAME is a whole demangled name,\n"
               "parameters included.",
    .options = options,
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .run = run_jprof,
};

const struct command command_split_profile = {
    .name = "split-profile",
    .operands = "JPROF SPLITFILE PROGRAM LOG",
    .summary = "Split a jprof log into numbered pages, as Mozilla's split-profile.py does",
    .details = "JPROF is accepted and not run. Each line of SPLITFILE is a label and a whole\n"
               "demangled name. The pages are written beside SPLITFILE.",
    .options = options + 2,
    .least_operands = 4,
    .most_operands = 4,
    .run = run_split_profile,
};
