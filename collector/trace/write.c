/* Stores a trace column by column, each value as its difference from the one above. */
#include "format.h"
#include "schema.h"

#include "toolprof/file.h"

#include <zstd.h>

#define COMPRESSION_LEVEL 3
#define LONGEST_NUMBER 10

static char *write_number(char *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (char)(number | 0x80);
    *out++ = (char)number;
    return out;
}

static void put_number(GString *out, guint64 number)
{
    char bytes[LONGEST_NUMBER];
    g_string_append_len(out, bytes, write_number(bytes, number) - bytes);
}

static void put_text(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_column(GString *out, struct table table, struct column column, GArray *rows)
{
    put_text(out, column.name);
    char chunk[4096], *end = chunk;
    guint64 above = 0;
    for (guint32 row = 0; row < rows->len; row++) {
        guint64 value = (guint64)schema_get(&column, schema_cell(rows, &table, &column, row));
        end = write_number(end, zigzag_encode(value - above));
        above = value;
        if (end + LONGEST_NUMBER > chunk + sizeof chunk || row + 1 == rows->len) {
            g_string_append_len(out, chunk, end - chunk);
            end = chunk;
        }
    }
}

static void put_table(GString *out, const struct table *table, GArray *rows)
{
    put_text(out, table->name);
    put_number(out, rows->len);
    for (const struct column *column = table->columns; column->name; column++)
        put_column(out, *table, *column, rows);
    put_text(out, "");
}

static GBytes *compress_body(const GString *body)
{
    struct trace_file_header header = {.version = GUINT32_TO_LE(TRACE_FORMAT_VERSION)};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    gsize room = ZSTD_compressBound(body->len);
    char *file = g_malloc(sizeof header + room);
    memcpy(file, &header, sizeof header);

    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    gsize size = ZSTD_compress2(context, file + sizeof header, room, body->str, body->len);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size)) /* With room for the worst case, only lack of memory is left. */
        g_error("cannot compress the trace: %s", ZSTD_getErrorName(size));
    return g_bytes_new_take(file, sizeof header + size);
}

GBytes *trace_encode(const Trace *trace)
{
    g_autoptr(GString) body = g_string_new(NULL);
    put_number(body, (guint64)MAX(trace->epoch_ns, 0));
    put_number(body, trace->strings->len - 1);
    for (StringId id = 1; id < trace->strings->len; id++)
        put_text(body, trace_string(trace, id));
    for (const struct table *table = schema_tables; table->name; table++)
        put_table(body, table, schema_rows(trace, table));
    return compress_body(body);
}

gboolean trace_save(const Trace *trace, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = trace_encode(trace);
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}
