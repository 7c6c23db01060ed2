/* Memory over the build. Only each process's peak is recorded, so every figure is an upper bound:
 * a process counts with its peak for all its life, and shared pages count once for each. */
#pragma once
#include "steps/steps.h"

struct memory_point {
    gint64 time_ns, bytes; /* Holds until the next point. */
};

struct memory {
    GArray *curve; /* struct memory_point; a long one is thinned in a way that keeps its peaks. */
    gint64 peak_bytes; /* TRACE_UNKNOWN if no process has a recorded peak. */
    gint64 peak_ns;
    GArray *peak_steps; /* struct memory_holder: the steps alive at the peak, largest first. */
};

struct memory_holder {
    guint32 step;
    gint64 bytes; /* Its part of the peak. */
};

void memory_find(const Steps *steps, struct memory *memory);
void memory_clear(struct memory *memory);
