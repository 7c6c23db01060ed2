/* What headers, templates, functions and passes cost the build, by the compilers' own timings. */
#pragma once
#include "precompile.h"

#define COSTS_CHAINS_KEPT 3

/* Rows of the trace's inclusions that end in one header, the commonest first. */
struct header_chains {
    guint32 rows[COSTS_CHAINS_KEPT];
    guint32 count;
};

struct costs {
    guint32 timed_processes; /* 0 if the trace has no timings. */
    gint64 timed_cpu_ns;     /* Of those processes. */

    /* guint32: the rows of the trace's costs that have a name, largest total first. */
    GArray *ranked[COST_KINDS];
    gint64 self_ns[COST_KINDS]; /* Of all of a kind, with those too small to have a row. */

    struct header_chains *chains; /* By cost row. */
    /* guint32: the dearest headers, less those that are mostly a part of one before. */
    GArray *leading_headers;
    struct precompile precompile;
};

void costs_find(const Trace *trace, struct costs *costs);
void costs_clear(struct costs *costs);

/* Path -> struct trace_cost *, for the headers. The key is a StringId in a pointer. */
GHashTable *costs_index_headers(const Trace *trace);

/* The row of a unit's process, or TRACE_NO_ROW. */
guint32 costs_unit_process(const Trace *trace, const struct trace_cost_unit *unit);

/* The cost rows of the headers in a chain, from the one that a source included. */
GArray *costs_follow_chain(const Trace *trace, guint32 inclusion);
