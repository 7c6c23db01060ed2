/* Finds where the bytes at a position occurred before, within the distance that LZFSE can name. */
#pragma once
#include <glib.h>

struct match {
    guint32 length; /* 0 if there is none worth coding. */
    guint32 distance;
};

typedef struct matcher Matcher;

Matcher *matcher_new(const guint8 *data, gsize size); /* Borrows the data. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, g_free)

/* The best match at or after `*at`, which is moved to its start, or to the end of the data if there
 * is none. Positions must not go back. `cheap_distance` is one that costs next to nothing, or 0. */
struct match matcher_next(Matcher *matcher, gsize *at, guint32 cheap_distance);
