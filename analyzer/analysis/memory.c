#include "memory.h"

#include "moments.h"

#define MOST_POINTS 2000

static gint64 bytes_of(const Trace *trace, guint32 row)
{
    return MAX(trace_process(trace, row)->max_rss_bytes, 0);
}

/* Points closer together than `grain_ns` become two: the highest of them, and the last. */
static void add_point(GArray *curve, struct memory_point point, gint64 grain_ns)
{
    if (curve->len) {
        struct memory_point *last = &g_array_index(curve, struct memory_point, curve->len - 1);
        struct memory_point *before = curve->len > 1 ? last - 1 : NULL;
        if (before && before->time_ns / grain_ns == point.time_ns / grain_ns) {
            if (last->bytes > before->bytes)
                before->bytes = last->bytes;
            *last = point;
            return;
        }
    }
    g_array_append_val(curve, point);
}

static int by_most_bytes(gconstpointer left, gconstpointer right)
{
    const struct memory_holder *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* `moments` is how much of the sweep leads up to the peak. */
static void find_holders(const Steps *steps, const GArray *sweep, guint moments, GArray *holders)
{
    g_autofree gint64 *bytes = g_new0(gint64, steps_count(steps) + 1);
    for (guint i = 0; i < moments; i++) {
        const struct moment *moment = moments_at(sweep, i);
        if (steps->step_of_row[moment->id] != NO_STEP)
            bytes[steps->step_of_row[moment->id]] +=
                bytes_of(steps->trace, moment->id) * (moment->kind == MOMENT_START ? 1 : -1);
    }
    for (guint32 index = 0; index < steps_count(steps); index++) {
        struct memory_holder holder = {index, bytes[index]};
        if (holder.bytes)
            g_array_append_val(holders, holder);
    }
    g_array_sort(holders, by_most_bytes);
}

void memory_find(const Steps *steps, struct memory *memory)
{
    const Trace *trace = steps->trace;
    *memory = (struct memory){
        .curve = g_array_new(FALSE, FALSE, sizeof(struct memory_point)),
        .peak_bytes = TRACE_UNKNOWN,
        .peak_steps = g_array_new(FALSE, FALSE, sizeof(struct memory_holder)),
    };
    g_autoptr(GArray) sweep = moments_new();
    for (guint32 row = 0; row < trace->processes->len; row++)
        if (bytes_of(trace, row))
            moments_add_span(sweep, trace_process(trace, row)->start_ns,
                             trace_process(trace, row)->end_ns, row);
    moments_sort(sweep);

    gint64 grain_ns = sweep->len > MOST_POINTS ? trace->wall_ns / (MOST_POINTS / 2) + 1 : 1;
    gint64 bytes = 0;
    guint moments_to_peak = 0;
    for (guint i = 0; i < sweep->len; i++) {
        const struct moment *moment = moments_at(sweep, i);
        bytes += bytes_of(trace, moment->id) * (moment->kind == MOMENT_START ? 1 : -1);
        if (bytes > memory->peak_bytes) {
            memory->peak_bytes = bytes;
            memory->peak_ns = moment->time_ns;
            moments_to_peak = i + 1;
        }
        add_point(memory->curve, (struct memory_point){moment->time_ns, bytes}, grain_ns);
    }
    find_holders(steps, sweep, moments_to_peak, memory->peak_steps);
}

void memory_clear(struct memory *memory)
{
    g_array_unref(memory->curve);
    g_array_unref(memory->peak_steps);
}
