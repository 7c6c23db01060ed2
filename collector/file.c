#include "toolprof/file.h"

#include "toolprof/error.h"

#include <stdio.h>
#include <sys/stat.h>

#define LARGEST_FILE_GIB 8

GBytes *file_read(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > (gint64)LARGEST_FILE_GIB << 30) {
        error_fail(error, "%s: larger than the limit of %d GiB", path, LARGEST_FILE_GIB);
        return NULL;
    }
    char *data = NULL;
    gsize size = 0;
    if (!g_str_equal(path, "-"))
        return g_file_get_contents(path, &data, &size, error) ? g_bytes_new_take(data, size) : NULL;

    g_autoptr(GIOChannel) input = g_io_channel_unix_new(fileno(stdin));
    g_io_channel_set_encoding(input, NULL, NULL);
    if (g_io_channel_read_to_end(input, &data, &size, error) != G_IO_STATUS_NORMAL)
        return NULL;
    return g_bytes_new_take(data, size);
}

static gboolean write_through(const char *path, const void *data, gsize size, GError **error)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return error_from_errno(error, path);
    gboolean written = fwrite(data, 1, size, stream) == size;
    return (fclose(stream) == 0 && written) || error_from_errno(error, path);
}

gboolean file_write(const char *path, const void *data, gsize size, GError **error)
{
    if (g_str_equal(path, "-"))
        return fwrite(data, 1, size, stdout) == size || error_from_errno(error, "standard output");

    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_through(path, data, size, error);
    return g_file_set_contents(path, size ? data : "", (gssize)size, error);
}
