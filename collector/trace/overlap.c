/* Finds the processes that two traces both hold, as when one was merged from the other. */
#include "toolprof/trace.h"

/* Each collection reads the wall clock from one of its logs, and they differ a little. */
#define CLOCK_SLACK_NS (G_GINT64_CONSTANT(100) * NS_PER_US)
#define CANDIDATES 1024 /* More than any machine starts in that time. */

struct pair {
    const Trace *trace, *other;
    gint64 shift_ns; /* From the times of the first to those of the other. */
};

static gboolean same_text(const struct pair *pair, StringId ours, StringId theirs)
{
    return g_strcmp0(trace_string(pair->trace, ours), trace_string(pair->other, theirs)) == 0;
}

static gboolean same_host(const struct pair *pair, guint32 our_row, guint32 their_row)
{
    const struct trace_host *ours = trace_host(pair->trace, our_row);
    const struct trace_host *theirs = trace_host(pair->other, their_row);
    return same_text(pair, ours->name, theirs->name) &&
           same_text(pair, ours->boot_id, theirs->boot_id);
}

static gboolean share_a_host(const struct pair *pair)
{
    for (guint32 ours = 0; ours < pair->trace->hosts->len; ours++)
        for (guint32 theirs = 0; theirs < pair->other->hosts->len; theirs++)
            if (same_host(pair, ours, theirs))
                return TRUE;
    return FALSE;
}

static gboolean same_program(const struct pair *pair, const struct trace_process *ours,
                             const struct trace_process *theirs)
{
    return ours->pid == theirs->pid && same_text(pair, ours->name, theirs->name) &&
           same_host(pair, ours->host, theirs->host);
}

static guint32 first_row_from(const Trace *trace, gint64 start_ns)
{
    guint32 low = 0, high = trace->processes->len;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (trace_process(trace, middle)->start_ns < start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static guint32 find_twin(const struct pair *pair, const struct trace_process *ours,
                         const guint8 *is_paired)
{
    gint64 start_ns = ours->start_ns + pair->shift_ns;
    guint32 first = first_row_from(pair->other, start_ns - CLOCK_SLACK_NS);
    for (guint32 row = first; row < MIN(first + CANDIDATES, pair->other->processes->len); row++) {
        const struct trace_process *theirs = trace_process(pair->other, row);
        if (theirs->start_ns > start_ns + CLOCK_SLACK_NS)
            break;
        if (!is_paired[row] && same_program(pair, ours, theirs))
            return row;
    }
    return TRACE_NO_ROW;
}

struct trace_overlap trace_overlap(const Trace *trace, const Trace *other)
{
    struct trace_overlap overlap = {0};
    struct pair pair = {trace, other, trace->epoch_ns - other->epoch_ns};
    if (!share_a_host(&pair))
        return overlap;
    g_autofree guint8 *is_paired = g_new0(guint8, other->processes->len + 1);
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *ours = trace_process(trace, row);
        guint32 twin = find_twin(&pair, ours, is_paired);
        if (twin == TRACE_NO_ROW)
            continue;
        is_paired[twin] = TRUE;
        overlap.shared++;
        overlap.alike += ABS(ours->end_ns + pair.shift_ns - trace_process(other, twin)->end_ns) <=
                         CLOCK_SLACK_NS;
    }
    return overlap;
}
