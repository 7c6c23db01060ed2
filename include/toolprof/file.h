/* Whole files in and out. The path "-" is standard input or standard output. */
#pragma once
#include <glib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf" /* Some editors begin a UTF-8 file with it. */

/* A NUL byte follows the data. Returns NULL and sets `error` on failure. */
GBytes *file_read(const char *path, GError **error);

/* Writes beside `path` and renames, so that a failure leaves what was there. A device, pipe or
 * link is written through instead of replaced. */
gboolean file_write(const char *path, const void *data, gsize size, GError **error);
