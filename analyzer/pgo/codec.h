/* The ways in which a profile can be compressed. */
#pragma once
#include <glib.h>

/* The most that is compressed or decompressed. Real profiles have up to a few hundred MiB. */
#define CODEC_LARGEST_PLAIN ((gsize)2 << 30)

struct codec {
    const char *name;
    gboolean (*recognizes)(const guint8 *data, gsize size);
    GBytes *(*compress)(const guint8 *data, gsize size);
    /* Returns NULL and sets `error` if the data is damaged or holds more than `limit` bytes. */
    GBytes *(*decompress)(const guint8 *data, gsize size, gsize limit, GError **error);
};

/* NULL if there is none. */
const struct codec *codec_named(const char *name);
const struct codec *codec_of_data(const guint8 *data, gsize size);
