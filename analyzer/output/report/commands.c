/* Command lines outweigh all else in a large build. They go into parts of their own, which the page
 * unpacks only for a click or a search, and the longest-running get the room first. */
#include "analysis/command_line.h"
#include "columns.h"
#include "output/page.h"
#include "parts.h"

#define ROOM_BYTES (3 << 20)
#define ROWS_IN_PART 1000
#define WORDS_IN_PART 200000
#define WRITES_KEPT 5

/* Rows of one rank stay in order of start, where neighbours have most in common. */
static guint rank_of(const struct trace_process *process)
{
    if (process->signal > 0 || (process->flags & PROCESS_UNFINISHED))
        return G_MAXUINT;
    guint rank = g_bit_storage((gulong)(process->end_ns - process->start_ns)) / 2;
    return process->exit_code > 0 ? rank + 4 : rank;
}

static int by_rank(gconstpointer left, gconstpointer right, gpointer trace)
{
    guint a = rank_of(trace_process(trace, *(const guint32 *)left));
    guint b = rank_of(trace_process(trace, *(const guint32 *)right));
    return (a < b) - (a > b);
}

static void add_files(Columns *columns, const Answers *answers, const struct trace_process *process)
{
    gint64 counts[ACCESS_KINDS] = {0};
    for (guint32 i = 0; i < process->accesses.count; i++) {
        const struct trace_access *access =
            trace_access(answers->trace, process->accesses.first + i);
        if (++counts[access->kind] <= WRITES_KEPT && access->kind == ACCESS_WRITE)
            columns_add_text(
                columns, "written",
                steps_relative_path(answers->steps, trace_file_path(answers->trace, access->file)));
    }
    columns_add(columns, "reads",
                process->flags & PROCESS_HAS_FILES ? counts[ACCESS_READ] : TRACE_UNKNOWN);
    columns_add(columns, "writes", counts[ACCESS_WRITE]);
    columns_add(columns, "written_count", MIN(counts[ACCESS_WRITE], WRITES_KEPT));
}

static void add_command(Columns *columns, const Answers *answers, guint32 row)
{
    const Trace *trace = answers->trace;
    const struct trace_process *process = trace_process(trace, row);
    columns_add(columns, "pid", process->pid);
    columns_add(columns, "memory_kib",
                process->max_rss_bytes < 0 ? TRACE_UNKNOWN : process->max_rss_bytes / 1024);
    columns_add_text(columns, "cwd", trace_string(trace, process->cwd));
    columns_add(columns, "word_count", process->arguments.count);
    for (guint32 i = 0; i < process->arguments.count; i++) {
        g_autofree char *word = command_line_quoted_word(trace_argument(trace, process, i));
        columns_add_text(columns, "word", word);
    }
    add_files(columns, answers, process);
}

void report_append_commands(const Answers *answers, GString *markup)
{
    const Trace *trace = answers->trace;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 row = 0; row < trace->processes->len; row++)
        g_array_append_val(rows, row);
    g_array_sort_with_data(rows, by_rank, (gpointer)trace);

    Columns *index = columns_new();
    gsize limit = markup->len + ROOM_BYTES;
    gint64 last_row = 0;
    guint next = 0;
    for (guint part = 0; next < rows->len && markup->len < limit; part++) {
        Columns *columns = columns_new();
        guint first = next;
        for (gsize words = 0;
             next < rows->len && next - first < ROWS_IN_PART && words < WORDS_IN_PART; next++) {
            guint32 row = g_array_index(rows, guint32, next);
            add_command(columns, answers, row);
            words += trace_process(trace, row)->arguments.count;
            columns_add(index, "row_change", row - last_row);
            last_row = row;
        }
        columns_add(index, "rows_in_part", next - first);
        g_autofree char *name = g_strdup_printf("commands-%u", part);
        g_autoptr(cJSON) json = columns_finish(columns);
        page_append_json(markup, name, json);
    }
    g_autoptr(cJSON) json = columns_finish(index);
    page_append_json(markup, "commands", json);
}
