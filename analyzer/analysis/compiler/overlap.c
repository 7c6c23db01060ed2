#include "overlap.h"

gint64 *overlap_times_apart(const Trace *trace, const GArray *chosen)
{
    g_autofree gboolean *is_chosen = g_new0(gboolean, trace->costs->len);
    for (guint i = 0; i < chosen->len; i++)
        is_chosen[g_array_index(chosen, guint32, i)] = TRUE;

    guint32 count = trace->inclusions->len;
    g_autofree gboolean *is_covered = g_new(gboolean, count);
    for (guint32 row = 0; row < count; row++) {
        const struct trace_inclusion *inclusion = trace_inclusion(trace, row);
        is_covered[row] = is_chosen[inclusion->cost] ||
                          (inclusion->includer != TRACE_NO_ROW && is_covered[inclusion->includer]);
    }

    gint64 *apart_ns = g_new0(gint64, trace->costs->len);
    g_autofree gint64 *covered_ns = g_new0(gint64, count); /* At or below each inclusion. */
    for (guint32 row = count; row-- > 0;) {
        const struct trace_inclusion *inclusion = trace_inclusion(trace, row);
        gint64 total_ns = MAX(inclusion->total_ns, 0);
        covered_ns[row] = is_covered[row] ? total_ns : MIN(covered_ns[row], total_ns);
        if (inclusion->includer != TRACE_NO_ROW)
            covered_ns[inclusion->includer] += covered_ns[row];
        /* The limit is for a header that includes itself. */
        apart_ns[inclusion->cost] = MIN(apart_ns[inclusion->cost] + total_ns - covered_ns[row],
                                        trace_cost(trace, inclusion->cost)->total_ns);
    }
    return apart_ns;
}
