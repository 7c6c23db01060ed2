/* Headers include each other, so their total times cannot simply be added. */
#pragma once
#include "toolprof/trace.h"

/* By cost row: the part of each header's total time that is not also part of a `chosen` one's.
 * `chosen` holds cost rows, as guint32. The caller frees the result. */
gint64 *overlap_times_apart(const Trace *trace, const GArray *chosen);
