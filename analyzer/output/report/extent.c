#include "extent.h"

#include "analysis/units.h"

void extent_leave_out(struct extent *extent, const char *before, gint64 count, const char *after)
{
    if (count)
        extent->left_out = g_strjoin(" ", before, units_count(count).text, after, NULL);
}

static int heaviest_first(const void *left, const void *right)
{
    gint64 a = *(const gint64 *)left, b = *(const gint64 *)right;
    return (a < b) - (a > b);
}

gint64 extent_fill(struct extent *extent, const gint64 *weights, guint count)
{
    extent->kept = MIN(count, extent->most);
    if (extent->kept == count)
        return G_MININT64;
    g_autofree gint64 *sorted = g_memdup2(weights, count * sizeof *weights);
    qsort(sorted, count, sizeof *sorted, heaviest_first);
    while (extent->kept && sorted[extent->kept - 1] == sorted[extent->most])
        extent->kept--;
    return sorted[extent->most] + 1;
}

gint64 *extent_process_weights(const Answers *answers)
{
    gint64 *weights = totals_alone_ns(answers->trace);
    for (guint32 row = 0; row < answers->trace->processes->len; row++) {
        const struct trace_process *process = trace_process(answers->trace, row);
        guint32 step = answers->steps->step_of_row[row];
        if (step == NO_STEP)
            weights[row] = process->end_ns - process->start_ns;
        else if (steps_at(answers->steps, step)->tool_row == row)
            weights[row] = step_duration_ns(steps_at(answers->steps, step));
    }
    return weights;
}
