/* Places processes and their spans on tracks where bars only ever nest, as trace viewers demand. */
#pragma once
#include "toolprof/trace.h"

struct track_bar {
    guint32 row;
    guint32 span;  /* TRACE_NO_ROW for the process itself. */
    guint32 track; /* From 0, within the host. */
    /* Viewers add these up in floating point, where fractions would make neighbours overlap. */
    gint64 start_us, end_us;
};

/* struct track_bar, in order of start, outer ones first. */
GArray *tracks_lay_out(const Trace *trace);
