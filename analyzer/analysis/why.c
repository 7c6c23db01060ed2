#include "why.h"

#include "rebuild.h"
#include "toolprof/error.h"

static StringId find_path(const Steps *steps, const char *typed, const char *absolute,
                          GError **error)
{
    const Trace *trace = steps->trace;
    g_autofree char *in_build = g_canonicalize_filename(
        typed, steps->folder && steps->folder[0] == '/' ? steps->folder : "/");
    g_autofree char *ending = g_canonicalize_filename(typed, "/");
    StringId found = 0, other = 0, built = 0;
    for (guint32 file = 0; file < trace->files->len; file++) {
        StringId id = trace_file(trace, file)->path;
        const char *path = trace_string(trace, id);
        if (g_str_equal(path, absolute))
            return id;
        if (g_str_equal(path, in_build))
            built = id;
        if (g_str_has_suffix(path, ending) && id != found)
            *(found ? &other : &found) = id;
    }
    if (built || (found && !other))
        return built ? built : found;
    if (other)
        error_fail(error, "%s could be several files, such as %s and %s", typed,
                   trace_string(trace, found), trace_string(trace, other));
    else if (steps->has_files)
        error_fail(error, "%s: nothing in this build read or wrote it", typed);
    else
        error_fail(error, "%s: the trace has no file events; record without --no-files", typed);
    return 0;
}

/* `listed` is by step, with a bit for each kind of access. */
static void note_use(const Steps *steps, Why *why, guint8 *listed, guint32 row, guint32 kind)
{
    guint32 step = steps->step_of_row[row];
    if (step == NO_STEP || !(listed[step] & 1U << kind))
        g_array_append_val(why->rows[kind], row);
    if (step != NO_STEP)
        listed[step] |= 1U << kind;
}

Why *why_find(const Steps *steps, const char *typed, const char *absolute, GError **error)
{
    const Trace *trace = steps->trace;
    StringId path = find_path(steps, typed, absolute, error);
    if (!path)
        return NULL;
    Why *why = g_new0(Why, 1);
    why->path = trace_string(trace, path);
    why->rebuilt = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        why->rows[kind] = g_array_new(FALSE, FALSE, sizeof(guint32));

    g_autofree guint8 *listed = g_new0(guint8, steps_count(steps) + 1);
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *process = trace_process(trace, row);
        if (process->exe == path)
            note_use(steps, why, listed, row, ACCESS_READ);
        for (guint32 i = 0; i < process->accesses.count; i++) {
            const struct trace_access *access = trace_access(trace, process->accesses.first + i);
            if (trace_file(trace, access->file)->path == path)
                note_use(steps, why, listed, row, access->kind);
        }
    }

    /* A step that reads back its own output is not rebuilt by it. */
    g_autofree guint64 *marks = g_new0(guint64, steps_count(steps) + 1);
    for (guint32 index = 0; index < steps_count(steps); index++)
        marks[index] = (listed[index] & 1U << ACCESS_READ) && !(listed[index] & 1U << ACCESS_WRITE);
    rebuild_spread(steps, marks);
    for (guint32 index = 0; index < steps_count(steps); index++) {
        if (marks[index]) {
            g_array_append_val(why->rebuilt, index);
            why->rebuild_ns += steps_at(steps, index)->cpu_ns;
        }
    }
    return why;
}

void why_free(Why *why)
{
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        g_array_unref(why->rows[kind]);
    g_array_unref(why->rebuilt);
    g_free(why);
}
