#include "load.h"

double *load_busy_cores(const Trace *trace, guint slices)
{
    double slice_ns = (double)MAX(trace->wall_ns, 1) / slices;
    double *cores = g_new0(double, slices);
    /* The slices that a process covers whole are noted only where they begin and end. */
    g_autofree double *change = g_new0(double, slices);
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *process = trace_process(trace, row);
        double from = (double)process->start_ns / slice_ns, to = (double)process->end_ns / slice_ns;
        guint first = MIN((guint)from, slices - 1), last = MIN((guint)to, slices - 1);
        double work = (double)trace_cpu_ns(process) / slice_ns;
        if (last <= first) {
            cores[first] += work;
            continue;
        }
        double rate = work / (to - from);
        cores[first] += rate * (first + 1 - from);
        cores[last] += rate * (to - last);
        change[first + 1] += rate;
        change[last] -= rate;
    }

    double level = 0;
    for (guint slice = 0; slice < slices; slice++) {
        level += change[slice];
        cores[slice] = MAX(cores[slice] + level, 0);
    }
    return cores;
}
