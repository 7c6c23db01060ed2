/* Numbered things in order of time: a queue for replays, and a sweep over spans that were recorded.
 */
#pragma once
#include <glib.h>

struct moment {
    gint64 time_ns;
    guint32 kind; /* Orders moments of the same time; `id` comes last. */
    guint32 id;
};

GArray *moments_new(void);

/* As a queue: the earliest is always first, and the rest is in no order. */
void moments_push(GArray *queue, gint64 time_ns, guint32 kind, guint32 id);
struct moment moments_pop(GArray *queue);

/* As a sweep: add spans and sort. What ends at an instant comes before what starts at it, but a
 * span of no length still starts before it ends. */
enum {
    MOMENT_END,
    MOMENT_START,
    MOMENT_END_AT_ONCE
};
void moments_add_span(GArray *sweep, gint64 start_ns, gint64 end_ns, guint32 id);
void moments_sort(GArray *sweep);

static inline const struct moment *moments_at(const GArray *moments, guint index)
{
    return &g_array_index(moments, struct moment, index);
}
