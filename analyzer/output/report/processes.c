/* What the timeline needs to draw every process and span. The rest is in commands.c. */
#include "analysis/command_line.h"
#include "columns.h"
#include "parts.h"

#define MOST_SPANS 200000

cJSON *report_processes(const Answers *answers)
{
    const Trace *trace = answers->trace;
    Columns *columns = columns_new();
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *process = trace_process(trace, row);
        g_autofree char *label = command_line_label(trace, process);
        gboolean has_cpu = process->user_ns >= 0 || process->sys_ns >= 0;
        columns_add_times(columns, process->start_ns, process->end_ns);
        columns_add(columns, "parent_distance",
                    process->parent == TRACE_NO_ROW ? 0 : row - process->parent);
        columns_add(columns, "host", process->host);
        columns_add(columns, "flags", process->flags);
        columns_add(columns, "kind", tool_kind_of(trace, process));
        columns_add_text(columns, "label", label);
        columns_add(columns, "cpu", has_cpu ? trace_cpu_ns(process) / NS_PER_US : TRACE_UNKNOWN);
        columns_add(columns, "exit_code", process->exit_code);
        columns_add(columns, "signal", process->signal);
    }

    cJSON *json = columns_finish(columns);
    cJSON *kinds = cJSON_AddArrayToObject(json, "kinds");
    for (int kind = 0; kind < TOOL_KINDS; kind++)
        cJSON_AddItemToArray(kinds, json_text(tool_kind_name(kind)));
    return json;
}

static guint32 count_spans(const Trace *trace, gint64 shortest_ns)
{
    guint32 count = 0;
    for (guint32 row = 0; row < trace->spans->len; row++)
        count += trace_span(trace, row)->end_ns - trace_span(trace, row)->start_ns >= shortest_ns;
    return count;
}

cJSON *report_spans(const Answers *answers)
{
    const Trace *trace = answers->trace;
    gint64 shortest_ns = 0;
    while (count_spans(trace, shortest_ns) > MOST_SPANS)
        shortest_ns = MAX(2 * shortest_ns, NS_PER_MS);

    Columns *columns = columns_new();
    for (guint32 row = 0; row < trace->processes->len; row++) {
        struct trace_range spans = trace_process(trace, row)->spans;
        for (guint32 i = spans.first; i < spans.first + spans.count; i++) {
            const struct trace_span *span = trace_span(trace, i);
            if (span->end_ns - span->start_ns < shortest_ns)
                continue;
            columns_add_times(columns, span->start_ns, span->end_ns);
            columns_add(columns, "process", row);
            columns_add(columns, "unfinished", (span->flags & SPAN_UNFINISHED) != 0);
            columns_add_text(columns, "label", trace_string(trace, span->name));
            columns_add_text(columns, "category", trace_string(trace, span->category));
        }
    }
    cJSON *json = columns_finish(columns);
    json_add_amount(json, "left_out", trace->spans->len - count_spans(trace, shortest_ns));
    json_add_seconds(json, "shortest_s", shortest_ns);
    return json;
}
