/* The trace keeps one tree of sampled stacks for all processes. Here the part of it that a chain
 * of programs used is copied below that chain. Taking the processes chain by chain lets one array
 * remember what was copied, where millions of nodes would be too many for a hash table. */
#include "stacks.h"

struct grafting {
    const Trace *trace;
    ProfileBuilder *builder;
    guint32 *chains;     /* By process: the node of its program. */
    guint32 *frames;     /* By function of the trace. */
    guint32 *copies;     /* By stack of the trace: its latest copy, or 0. */
    guint32 first_copy;  /* Copies before this node belong to earlier chains. */
    guint32 node_count;  /* So far. */
    GArray *path;        /* Scratch: stacks that are waiting for their caller's copy. */
    gint64 remainder_ns; /* What rounding to microseconds has left over. */
};

/* A fork that runs on is still the same program, so it adds nothing to the chain. */
static void add_chains(struct grafting *grafting)
{
    const Trace *trace = grafting->trace;
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *process = trace_process(trace, row);
        guint32 node =
            process->parent == TRACE_NO_ROW ? PROFILE_NO_ROW : grafting->chains[process->parent];
        if (node == PROFILE_NO_ROW || !(process->flags & PROCESS_FORKED)) {
            guint32 frame = profile_builder_frame(
                grafting->builder, trace_string(trace, process->name), NULL, FRAME_PROGRAM);
            node = profile_builder_node(grafting->builder, node, frame);
        }
        grafting->chains[row] = node;
        grafting->node_count = MAX(grafting->node_count, node + 1);
    }
}

static void add_functions(struct grafting *grafting)
{
    const Trace *trace = grafting->trace;
    for (guint32 row = 0; row < trace->functions->len; row++) {
        const struct trace_function *function = trace_function(trace, row);
        gboolean unnamed = function->flags != 0;
        grafting->frames[row] = profile_builder_frame(
            grafting->builder, function->name ? trace_string(trace, function->name) : "?",
            trace_string(trace, function->module), unnamed ? FRAME_UNNAMED : FRAME_FUNCTION);
    }
}

static guint32 copy_stack(struct grafting *grafting, guint32 chain, guint32 stack)
{
    g_array_set_size(grafting->path, 0);
    for (; stack != TRACE_NO_ROW && grafting->copies[stack] < grafting->first_copy;
         stack = trace_stack(grafting->trace, stack)->caller)
        g_array_append_val(grafting->path, stack);

    guint32 node = stack == TRACE_NO_ROW ? chain : grafting->copies[stack];
    for (guint i = grafting->path->len; i--;) {
        stack = g_array_index(grafting->path, guint32, i);
        guint32 frame = grafting->frames[trace_stack(grafting->trace, stack)->function];
        node = grafting->copies[stack] = profile_builder_new_node(grafting->builder, node, frame);
        grafting->node_count = node + 1;
    }
    return node;
}

static void add_process(struct grafting *grafting, guint32 row)
{
    const struct trace_process *process = trace_process(grafting->trace, row);
    gint64 cpu_ns = trace_cpu_ns(process) + grafting->remainder_ns;
    gint64 cpu_us = cpu_ns / NS_PER_US;
    grafting->remainder_ns = cpu_ns % NS_PER_US;

    guint64 hits = 0;
    for (guint32 i = 0; i < process->samples.count; i++)
        hits += trace_sample(grafting->trace, process->samples.first + i)->count;
    if (!hits) {
        profile_builder_sample(grafting->builder, grafting->chains[row], row, cpu_us);
        return;
    }

    guint64 hits_done = 0;
    gint64 done_us = 0;
    for (guint32 i = 0; i < process->samples.count; i++) {
        const struct trace_sample *sample =
            trace_sample(grafting->trace, process->samples.first + i);
        hits_done += sample->count;
        gint64 until_us = (gint64)((__int128)cpu_us * hits_done / hits);
        guint32 node = copy_stack(grafting, grafting->chains[row], sample->stack);
        profile_builder_sample(grafting->builder, node, row, until_us - done_us);
        done_us = until_us;
    }
}

static int compare_chains(gconstpointer a, gconstpointer b, gpointer chains)
{
    guint32 left = ((guint32 *)chains)[*(const guint32 *)a];
    guint32 right = ((guint32 *)chains)[*(const guint32 *)b];
    return (left > right) - (left < right);
}

Profile *stacks_of_build(const Trace *trace)
{
    g_autofree guint32 *chains = g_new0(guint32, trace->processes->len + 1);
    g_autofree guint32 *frames = g_new0(guint32, trace->functions->len + 1);
    g_autofree guint32 *copies = g_new0(guint32, trace->stacks->len + 1);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    struct grafting grafting = {
        trace, profile_builder_new(PROFILE_MICROSECONDS), chains, frames, copies, .path = path,
    };
    add_chains(&grafting);
    add_functions(&grafting);

    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 row = 0; row < trace->processes->len; row++)
        g_array_append_val(rows, row);
    g_array_sort_with_data(rows, compare_chains, chains);

    guint32 chain = PROFILE_NO_ROW;
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        if (chains[row] != chain) {
            chain = chains[row];
            grafting.first_copy = grafting.node_count;
        }
        add_process(&grafting, row);
    }
    return profile_builder_end(grafting.builder);
}
