/* LZFSE, Apple's compression format, as a bare stream of blocks. */
#pragma once
#include <glib.h>

gboolean lzfse_is_stream(const guint8 *data, gsize size); /* Judged by its first bytes. */

/* `size` is at most 2 GiB. */
GBytes *lzfse_compress(const guint8 *data, gsize size);

/* Returns NULL and sets `error` if the stream is damaged or holds more than `limit` bytes. */
GBytes *lzfse_decompress(const guint8 *data, gsize size, gsize limit, GError **error);
