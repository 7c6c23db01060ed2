#include "exports.h"

#include "analysis/profile/graph.h"
#include "analysis/profile/stacks.h"
#include "output/terminal.h"

void folded_export(const Trace *trace, GString *out)
{
    g_autoptr(Profile) profile = stacks_of_build(trace);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->frames->len; i++)
        g_ptr_array_add(names,
                        g_strdelimit(terminal_escape(profile_frame(profile, i)->name), ";", ':'));

    /* In preorder, each stack is a start of the one before it and one more frame. */
    g_autofree gint64 *weights = profile_self_weights(profile);
    g_autofree gsize *lengths = g_new0(gsize, profile->nodes->len + 1);
    g_autoptr(GString) stack = g_string_new(NULL);
    for (guint32 row = 0; row < profile->nodes->len; row++) {
        const struct profile_node *node = profile_node(profile, row);
        if (node->caller == PROFILE_NO_ROW)
            g_string_truncate(stack, 0);
        else
            g_string_append_c(g_string_truncate(stack, lengths[node->caller]), ';');
        lengths[row] = g_string_append(stack, names->pdata[node->frame])->len;
        if (weights[row])
            g_string_append_printf(out, "%s %" G_GINT64_FORMAT "\n", stack->str, weights[row]);
    }
}

static void append_escaped(GString *out, const char *text)
{
    g_autofree char *visible = terminal_escape(text);
    for (const char *at = visible; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

static void append_id(GString *out, const char *before, const struct graph_node *node)
{
    g_string_append_printf(out, "%s\"", before);
    append_escaped(out, node->id);
    g_string_append_c(out, '"');
}

void dot_export(const Trace *trace, GString *out)
{
    g_autoptr(Profile) profile = stacks_of_build(trace);
    g_autoptr(CallGraph) graph = graph_of_profile(profile, (struct thresholds)GPROF2DOT_THRESHOLDS);
    g_string_append(out, "digraph {\n"
                         "\tgraph [nodesep=0.125, ranksep=0.25];\n"
                         "\tnode [fontname=Arial, fontsize=10, shape=box, style=filled];\n"
                         "\tedge [fontname=Arial, fontsize=10];\n");
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct graph_node *node = graph_node(graph, i);
        append_id(out, "\t", node);
        g_string_append_printf(out, " [fillcolor=\"0.08 %.2f 1\", label=\"",
                               0.05 + 0.007 * node->total_percent);
        if (node->module) {
            append_escaped(out, node->module);
            g_string_append(out, "\\n");
        }
        append_escaped(out, node->label);
        g_string_append_printf(out, "\\n%.2f%%\\n(%.2f%%)\"];\n", node->total_percent,
                               node->self_percent);
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct graph_edge *edge = graph_edge(graph, i);
        append_id(out, "\t", graph_node(graph, edge->caller));
        append_id(out, " -> ", graph_node(graph, edge->callee));
        g_string_append_printf(out, " [label=\"%.2f%%\", penwidth=%.2f];\n", edge->total_percent,
                               0.5 + 0.035 * edge->total_percent);
    }
    g_string_append(out, "}\n");
}
