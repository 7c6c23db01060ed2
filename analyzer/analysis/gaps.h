/* Everything that the recording could not see, counted and put into words. */
#pragma once
#include "toolprof/trace.h"

struct gaps {
    gint64 unobserved, unfinished, lost_events, damaged_logs;
    GPtrArray *messages; /* Sentences without a full stop; empty if nothing was missed. */
};

void gaps_find(const Trace *trace, struct gaps *gaps);
void gaps_clear(struct gaps *gaps);
