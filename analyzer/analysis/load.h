/* How many cores were busy over the build. Only each process's total CPU time is recorded, so it
 * is spread evenly over the time that the process ran. */
#pragma once
#include "toolprof/trace.h"

/* The mean of each of `slices` equal parts of the wall time. The caller frees the array. */
double *load_busy_cores(const Trace *trace, guint slices);
