#include "sketch.h"

Trace *sketch_new(int cores)
{
    Trace *trace = trace_new();
    struct trace_host host = {trace_intern(trace, "host"), 0, cores, TRACE_UNKNOWN, TRACE_UNKNOWN};
    g_array_append_val(trace->hosts, host);
    return trace;
}

guint32 sketch_process(Trace *trace, guint32 parent, const char *command, int start_ms, int end_ms)
{
    g_auto(GStrv) argv = NULL;
    g_assert_true(g_shell_parse_argv(command, NULL, &argv, NULL));

    struct trace_process process = trace_blank_process();
    process.parent = parent;
    process.flags = PROCESS_HAS_FILES;
    process.pid = 100 + (gint32)trace->processes->len;
    process.name = trace_intern(trace, basename(argv[0]));
    process.cwd = trace_intern(trace, "/project");
    process.exit_code = 0;
    process.start_ns = start_ms * NS_PER_MS;
    process.end_ns = end_ms * NS_PER_MS;
    process.user_ns = process.sys_ns = 0;
    process.arguments = (struct trace_range){trace->arguments->len, g_strv_length(argv)};
    process.accesses.first = trace->accesses->len;
    for (char **word = argv; *word; word++) {
        StringId id = trace_intern(trace, *word);
        g_array_append_val(trace->arguments, id);
    }
    return g_array_append_val(trace->processes, process)->len - 1;
}

struct trace_process *sketch_row(Trace *trace, guint32 row)
{
    return &g_array_index(trace->processes, struct trace_process, row);
}

void sketch_access(Trace *trace, enum trace_access_kind kind, const char *path, int time_ms)
{
    struct trace_file file = {0, trace_intern(trace, path)};
    struct trace_access access = {0, kind, time_ms * NS_PER_MS};
    while (access.file < trace->files->len && trace_file(trace, access.file)->path != file.path)
        access.file++;
    if (access.file == trace->files->len)
        g_array_append_val(trace->files, file);
    g_array_append_val(trace->accesses, access);
    sketch_row(trace, trace->processes->len - 1)->accesses.count++;
}
