/* Loads a trace and trusts nothing in it: what comes out has passed schema_check(). */
#include "format.h"
#include "schema.h"

#include "toolprof/error.h"
#include "toolprof/file.h"

#include <zstd.h>

#define LARGEST_BODY_GIB 8

/* Once `broken`, a cursor gives zeros and empty text. */
struct cursor {
    const char *next, *end;
    gboolean broken;
};

static guint64 take_number(struct cursor *in)
{
    guint64 number = 0;
    for (int shift = 0; shift < 64 && in->next < in->end; shift += 7) {
        guint8 byte = (guint8)*in->next++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    *in = (struct cursor){in->end, in->end, TRUE};
    return 0;
}

/* A number of things that take at least a byte each. */
static guint32 take_count(struct cursor *in)
{
    guint64 count = take_number(in);
    if (count <= (guint64)(in->end - in->next) && count < G_MAXINT32)
        return (guint32)count;
    *in = (struct cursor){in->end, in->end, TRUE};
    return 0;
}

static const char *take_text(struct cursor *in)
{
    const char *text = in->next, *end = memchr(text, 0, (gsize)(in->end - text));
    *in = (struct cursor){end ? end + 1 : in->end, in->end, in->broken || !end};
    return end ? text : "";
}

static void add_default_rows(GArray *rows, const struct table *table, guint32 count)
{
    g_array_set_size(rows, count);
    for (const struct column *column = table->columns; column->name; column++) {
        gint64 value = schema_default(column);
        for (guint32 row = 0; value && row < count; row++)
            schema_set(column, schema_cell(rows, table, column, row), value);
    }
}

static void take_table(struct cursor *in, Trace *trace)
{
    const struct table *table = schema_table(take_text(in));
    guint32 count = take_count(in);
    /* A cell takes a byte or more, so only a table that lacks most columns could be this small. */
    if (table && (guint64)count * table->row_size / 32 > (guint64)(in->end - in->next)) {
        in->broken = TRUE;
        return;
    }
    GArray *rows = table ? schema_rows(trace, table) : NULL;
    if (table)
        add_default_rows(rows, table, count);

    for (const char *name = take_text(in); *name; name = take_text(in)) {
        const struct column *column = table ? schema_column(table, name) : NULL;
        guint64 value = 0;
        for (guint32 row = 0; row < count; row++) {
            value += zigzag_decode(take_number(in));
            if (column)
                schema_set(column, schema_cell(rows, table, column, row), (gint64)value);
        }
    }
}

static Trace *parse_body(const char *body, gsize size, GError **error)
{
    struct cursor in = {body, body + size, FALSE};
    g_autoptr(Trace) trace = trace_new();
    guint64 epoch_ns = take_number(&in);
    trace->epoch_ns = (gint64)MIN(epoch_ns, TRACE_LATEST_EPOCH_NS);
    guint32 strings = take_count(&in);
    for (StringId id = 1; id <= strings && !in.broken; id++)
        if (trace_intern(trace, take_text(&in)) != id)
            in.broken = TRUE;
    while (in.next < in.end && !in.broken)
        take_table(&in, trace);

    if (in.broken) {
        error_fail(error, "the trace is damaged: its tables do not add up");
        return NULL;
    }
    if (!schema_check(trace, error))
        return NULL;
    trace_seal(trace);
    return g_steal_pointer(&trace);
}

static gboolean check_header(const char *data, gsize size, GError **error)
{
    struct trace_file_header header;
    if (!size)
        return error_fail(error, "not a toolprof trace: the file is empty");
    if (memcmp(data, TRACE_MAGIC, MIN(size, sizeof header.magic)) != 0)
        return error_fail(error, "not a toolprof trace");
    if (size < sizeof header)
        return error_fail(error, "the trace is cut short");
    memcpy(&header, data, sizeof header);
    if (GUINT32_FROM_LE(header.version) > TRACE_FORMAT_VERSION)
        return error_fail(error,
                          "the trace is from a newer version of toolprof (format %u; this one "
                          "reads up to %d): upgrade to open it",
                          GUINT32_FROM_LE(header.version), TRACE_FORMAT_VERSION);
    return TRUE;
}

static char *decompress_body(const char *frame, gsize frame_size, gsize *size, GError **error)
{
    *size = ZSTD_getFrameContentSize(frame, frame_size);
    if (*size >= ZSTD_CONTENTSIZE_ERROR ||
        ZSTD_isError(ZSTD_findFrameCompressedSize(frame, frame_size))) {
        error_fail(error, "the trace is cut short or damaged");
        return NULL;
    }
    if (*size > (gsize)LARGEST_BODY_GIB << 30) {
        error_fail(error, "the trace unpacks to more than the limit of %d GiB", LARGEST_BODY_GIB);
        return NULL;
    }
    g_autofree char *body = g_try_malloc(*size + 1);
    if (!body) {
        error_fail(error, "not enough memory for the %zu bytes that the trace unpacks to", *size);
        return NULL;
    }
    gsize result = ZSTD_decompress(body, *size, frame, frame_size);
    if (ZSTD_isError(result)) {
        error_fail(error, "the trace is damaged: %s", ZSTD_getErrorName(result));
        return NULL;
    }
    return g_steal_pointer(&body);
}

Trace *trace_decode(GBytes *bytes, GError **error)
{
    gsize size = 0, skip = sizeof(struct trace_file_header);
    const char *data = g_bytes_get_data(bytes, &size);
    if (!check_header(data, size, error))
        return NULL;
    gsize body_size = 0;
    g_autofree char *body = decompress_body(data + skip, size - skip, &body_size, error);
    return body ? parse_body(body, body_size, error) : NULL;
}

Trace *trace_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes)
        return NULL;
    Trace *trace = trace_decode(bytes, error);
    if (!trace)
        g_prefix_error(error, "%s: ", path);
    return trace;
}

gboolean trace_has_magic(GBytes *bytes)
{
    return g_bytes_get_size(bytes) >= strlen(TRACE_MAGIC) &&
           memcmp(g_bytes_get_data(bytes, NULL), TRACE_MAGIC, strlen(TRACE_MAGIC)) == 0;
}
