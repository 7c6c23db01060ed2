/* Which headers are worth precompiling, and what that would save. */
#pragma once
#include "toolprof/trace.h"

#define PRECOMPILE_MOST_HEADERS 5

struct precompile {
    GArray *headers; /* guint32: cost rows, the best first. Empty if nothing would be gained. */
    /* For each of them: what a compile that includes it would be spared. */
    gint64 gains_ns[PRECOMPILE_MOST_HEADERS];
    gint64 parse_ns;  /* What the build spends on them now, with nothing counted twice. */
    gint64 making_ns; /* Making the precompiled header, once for each of its settings. */
    gint64 saving_ns; /* Of CPU time, after making and loading it. */
};

/* `headers` is from headers_find(). */
void precompile_find(const Trace *trace, const GArray *headers, struct precompile *precompile);
void precompile_clear(struct precompile *precompile);
