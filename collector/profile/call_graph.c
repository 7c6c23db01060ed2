#include "toolprof/call_graph.h"

static void clear_node(gpointer row)
{
    struct graph_node *node = row;
    g_free(node->id);
    g_free(node->label);
    g_free(node->module);
    g_free(node->file);
}

CallGraph *call_graph_new(void)
{
    CallGraph *graph = g_new0(CallGraph, 1);
    graph->nodes = g_array_new(FALSE, FALSE, sizeof(struct graph_node));
    g_array_set_clear_func(graph->nodes, clear_node);
    graph->edges = g_array_new(FALSE, FALSE, sizeof(struct graph_edge));
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_free(graph);
}
