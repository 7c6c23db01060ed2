/* A call graph with shares of time, as gprof2dot describes one. */
#pragma once
#include <glib.h>

#define GRAPH_UNKNOWN (-1) /* In any number. */

struct graph_node {
    char *id;            /* Unique in the graph. */
    char *label;         /* May have several lines. */
    char *module, *file; /* Each may be NULL. */
    gint64 line;
    double total_percent, self_percent;
    gint64 calls;
    gboolean is_program;
};

struct graph_edge {
    guint32 caller, callee; /* Rows of `nodes`. */
    double total_percent;
    gint64 calls;
    gboolean is_indirect; /* Passes through functions that were left out. */
};

typedef struct call_graph {
    GArray *nodes; /* struct graph_node; the graph owns their text */
    GArray *edges; /* struct graph_edge */
} CallGraph;

CallGraph *call_graph_new(void);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

static inline struct graph_node *graph_node(const CallGraph *graph, guint32 row)
{
    return &g_array_index(graph->nodes, struct graph_node, row);
}

static inline struct graph_edge *graph_edge(const CallGraph *graph, guint32 row)
{
    return &g_array_index(graph->edges, struct graph_edge, row);
}

#define GPROF2DOT_MAX_BYTES (256 << 20)

/* Reads gprof2dot's output, which Graphviz parses. With `split_labels`, a name of the form
 * FILE:LINE:FUNCTION is taken apart. On failure, these return NULL and set `error`. */
CallGraph *gprof2dot_read(GBytes *dot, gboolean split_labels, GError **error);
/* The same, from what `dot -Tdot_json` made of it. */
CallGraph *gprof2dot_from_json(const char *json, gboolean split_labels, GError **error);
