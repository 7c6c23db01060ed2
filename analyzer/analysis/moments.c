#include "moments.h"

GArray *moments_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct moment));
}

static int compare_moments(gconstpointer left, gconstpointer right)
{
    const struct moment *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void moments_push(GArray *queue, gint64 time_ns, guint32 kind, guint32 id)
{
    struct moment added = {time_ns, kind, id};
    guint at = g_array_append_val(queue, added)->len - 1;
    struct moment *heap = &g_array_index(queue, struct moment, 0);
    for (; at && compare_moments(&added, &heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

struct moment moments_pop(GArray *queue)
{
    struct moment *heap = &g_array_index(queue, struct moment, 0);
    guint count = queue->len - 1, at = 0;
    struct moment earliest = heap[0], moved = heap[count];
    for (guint child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && compare_moments(&heap[child + 1], &heap[child]) < 0)
            child++;
        if (compare_moments(&moved, &heap[child]) <= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    g_array_set_size(queue, count);
    return earliest;
}

void moments_add_span(GArray *sweep, gint64 start_ns, gint64 end_ns, guint32 id)
{
    struct moment ends[] = {
        {start_ns, MOMENT_START, id},
        {MAX(end_ns, start_ns), end_ns > start_ns ? MOMENT_END : MOMENT_END_AT_ONCE, id},
    };
    g_array_append_vals(sweep, ends, G_N_ELEMENTS(ends));
}

void moments_sort(GArray *sweep)
{
    g_array_sort(sweep, compare_moments);
}
