#include "spans.h"

#include "toolprof/demangle.h"

#define LONGEST_NAME 300
/* The trace's clock and the time of day drift apart a little. */
#define CLOCK_SLACK_NS (50 * NS_PER_MS)

static int compare_lengths(const void *left, const void *right)
{
    const struct unit_span *a = left, *b = right;
    gint64 longer_ns = (a->end_ns - a->start_ns) - (b->end_ns - b->start_ns);
    return (longer_ns < 0) - (longer_ns > 0);
}

static int compare_starts(const void *left, const void *right)
{
    const struct unit_span *a = left, *b = right;
    return a->start_ns != b->start_ns ? (a->start_ns > b->start_ns ? 1 : -1)
                                      : compare_lengths(a, b);
}

gboolean spans_fit_process(const Trace *trace, const struct trace_process *process,
                           const Unit *unit)
{
    gint64 began_ns = unit->began_unix_ns - trace->epoch_ns;
    return unit->began_unix_ns >= 0 && began_ns >= process->start_ns - CLOCK_SLACK_NS &&
           began_ns + unit->length_ns <= process->end_ns + CLOCK_SLACK_NS;
}

/* When the unit began, on the trace's clock. If its own is of no use, as under faketime, it is put
 * at the end of the process, since a compiler takes longer to load than to leave. */
static gint64 find_beginning(const Trace *trace, const struct trace_process *process,
                             const Unit *unit)
{
    gint64 began_ns = process->end_ns - unit->length_ns;
    if (spans_fit_process(trace, process, unit))
        began_ns = MIN(began_ns, unit->began_unix_ns - trace->epoch_ns);
    return MAX(began_ns, process->start_ns);
}

static StringId intern_name(Trace *trace, const struct unit_span *span)
{
    g_autofree char *name = NULL;
    if (g_str_equal(span->category, CATEGORY_FUNCTION))
        name = demangle_function(span->name);
    else if (g_str_equal(span->category, CATEGORY_HEADER))
        name = g_path_get_basename(span->name);
    else
        name = g_strdup(span->name);
    if (strlen(name) > LONGEST_NAME) {
        char *cut = g_utf8_find_prev_char(name, name + LONGEST_NAME - sizeof "…");
        memcpy(cut ? cut : name, "…", sizeof "…");
    }
    return trace_intern(trace, name);
}

void spans_attach(Trace *trace, struct trace_process *process, Unit *unit, guint most)
{
    g_array_sort(unit->spans, compare_lengths);
    g_array_set_size(unit->spans, MIN(unit->spans->len, most));
    g_array_sort(unit->spans, compare_starts);

    gint64 began_ns = find_beginning(trace, process, unit);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(gint64)); /* Of enclosing spans. */
    process->spans = (struct trace_range){trace->spans->len, 0};
    for (guint i = 0; i < unit->spans->len; i++) {
        const struct unit_span *span = &g_array_index(unit->spans, struct unit_span, i);
        gint64 start_ns = began_ns + span->start_ns;
        while (ends->len && g_array_index(ends, gint64, ends->len - 1) <= start_ns)
            g_array_set_size(ends, ends->len - 1);
        gint64 end_ns =
            MIN(began_ns + span->end_ns,
                ends->len ? g_array_index(ends, gint64, ends->len - 1) : process->end_ns);
        if (end_ns <= start_ns)
            continue;
        struct trace_span row = {intern_name(trace, span), trace_intern(trace, span->category), 0,
                                 start_ns, end_ns};
        g_array_append_val(trace->spans, row);
        g_array_append_val(ends, end_ns);
        process->spans.count++;
    }
}
