/* Which headers are worth precompiling, and what that would save. */
#pragma once
#include "toolprof/trace.h"

struct precompile {
    GArray *headers;  /* guint32: cost rows, the best first. Empty if nothing would be gained. */
    gint64 parse_ns;  /* What the build spends on them now, with nothing counted twice. */
    gint64 making_ns; /* Making the precompiled header, once for each of its settings. */
    gint64 saving_ns; /* Of CPU time, after making and loading it. */
};

void precompile_find(const Trace *trace, struct precompile *precompile);
void precompile_clear(struct precompile *precompile);
