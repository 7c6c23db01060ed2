/* The decoder's output so far, which matches copy from. */
#pragma once
#include <glib.h>

struct window {
    guint8 *data;
    gsize size;
    gsize block_end; /* The size that it must have after the current block. */
};

/* Both return FALSE, and write nothing, if the copy does not fit. */

static inline gboolean window_add_literals(struct window *window, const guint8 *bytes, gsize count)
{
    if (count > window->block_end - window->size)
        return FALSE;
    memcpy(window->data + window->size, bytes, count);
    window->size += count;
    return TRUE;
}

static inline gboolean window_add_match(struct window *window, gsize distance, gsize count)
{
    if (count > window->block_end - window->size ||
        (count && (!distance || distance > window->size)))
        return FALSE;
    /* Byte by byte, since a match may overlap its own output. */
    guint8 *to = window->data + window->size;
    const guint8 *from = count ? to - distance : to;
    for (gsize i = 0; i < count; i++)
        to[i] = from[i];
    window->size += count;
    return TRUE;
}
