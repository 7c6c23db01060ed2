/* Bit strings, in which bit i is bit i % 8 of byte i / 8, and numbers start with their lowest bit.
 */
#pragma once
#include <glib.h>

/* The caller has checked that the bits exist. `count` is at most 32. */
static inline guint32 bits_at(const guint8 *data, gsize first, guint count)
{
    guint64 window = 0;
    for (gsize byte = (first + count + 7) / 8; byte-- > first / 8;)
        window = window << 8 | data[byte];
    return (guint32)(window >> first % 8 & ((G_GUINT64_CONSTANT(1) << count) - 1));
}

static inline guint32 bits_u32(const guint8 *data)
{
    return bits_at(data, 0, 32);
}

struct bit_writer {
    GByteArray *out;
    guint64 pending;
    guint pending_count;
};

/* `value` fits in `count` bits, at most 32. */
static inline void bits_put(struct bit_writer *writer, guint32 value, guint count)
{
    writer->pending |= (guint64)value << writer->pending_count;
    writer->pending_count += count;
    if (writer->pending_count >= 32) {
        guint32 word = GUINT32_TO_LE((guint32)writer->pending);
        g_byte_array_append(writer->out, (const guint8 *)&word, sizeof word);
        writer->pending >>= 32;
        writer->pending_count -= 32;
    }
}

/* Fills the last byte with zeros, and returns how many. */
static inline guint bits_finish(struct bit_writer *writer)
{
    guint bytes = (writer->pending_count + 7) / 8;
    guint64 word = GUINT64_TO_LE(writer->pending);
    g_byte_array_append(writer->out, (const guint8 *)&word, bytes);
    return bytes * 8 - writer->pending_count;
}
