#include "toolprof/file.h"

#include "toolprof/error.h"

#include <stdio.h>
#include <sys/stat.h>

#define LARGEST_FILE_GIB 8
#define LARGEST_STREAM_GIB 1
#define GIB ((gsize)1 << 30)
#define FIRST_ROOM 65536

static GBytes *refuse_size(const char *path, int limit_gib, GError **error)
{
    error_fail(error, "%s: larger than the limit of %d GiB", path, limit_gib);
    return NULL;
}

/* A pipe or a device does not say how long it is, and may never end. */
static GBytes *read_stream(FILE *stream, const char *path, GError **error)
{
    g_autofree char *data = NULL;
    gsize size = 0;
    for (gsize room = FIRST_ROOM; !data || !feof(stream);
         room = MIN(2 * room, LARGEST_STREAM_GIB * GIB + 1)) {
        char *grown = g_try_realloc(data, room + 1);
        data = grown ? grown : data;
        size += grown ? fread(data + size, 1, room - size, stream) : 0;
        if (!grown || ferror(stream)) {
            error_from_errno(error, path);
            return NULL;
        }
        data[size] = '\0';
        if (size > LARGEST_STREAM_GIB * GIB)
            return refuse_size(path, LARGEST_STREAM_GIB, error);
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

GBytes *file_read(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return read_stream(stdin, "standard input", error);
    struct stat status = {.st_mode = S_IFREG};
    if (stat(path, &status) == 0 && (gsize)status.st_size > LARGEST_FILE_GIB * GIB)
        return refuse_size(path, LARGEST_FILE_GIB, error);
    FILE *stream = S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode) ? fopen(path, "re") : NULL;
    if (stream) {
        GBytes *bytes = read_stream(stream, path, error);
        fclose(stream);
        return bytes;
    }
    char *data = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &data, &size, error) ? g_bytes_new_take(data, size) : NULL;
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
