/* llvm-profdata calls every bad file "corrupt" or "unrecognized". The header tells more: it gives
 * the sizes of the sections, and so a size that the file must have at least. */
#include "profile_file.h"

#include "codec.h"
#include "toolprof/error.h"

#define WORD sizeof(guint64)
#define RAW_MAGIC "\x81rforpl\xff"
#define RAW_32_BIT_MAGIC "\x81Rforpl\xff"
#define INDEXED_MAGIC "\xfflprofi\x81"
#define LFS_POINTER_START "version https://git-lfs"

#define FLAG_IR (G_GUINT64_CONSTANT(1) << 56)
#define FLAG_BYTE_COUNTERS (G_GUINT64_CONSTANT(1) << 60)

/* Words of the header. */
enum {
    MAGIC,
    VERSION,
    RAW_BINARY_ID_BYTES,
    RAW_RECORDS,
    RAW_COUNTERS = 5,
    INDEXED_TABLE_OFFSET = 4,
};

static const struct raw_layout {
    guint32 version, header_words, name_bytes_word, record_size;
} raw_layouts[] = {
    {8, 11, 7, 48},
    {9, 14, 9, 64},
    {10, 16, 9, 64},
};

/* Past the end, 0. */
static guint64 word_at(const guint8 *data, gsize size, gsize offset)
{
    guint64 word = 0;
    if (offset < size && size - offset >= WORD)
        memcpy(&word, data + offset, WORD);
    return GUINT64_FROM_LE(word);
}

/* Capped far above any file's size, so that sums of such amounts cannot overflow. */
static guint64 amount_at(const guint8 *data, gsize size, gsize offset)
{
    return MIN(word_at(data, size, offset), G_GUINT64_CONSTANT(1) << 48);
}

static guint64 least_raw_size(const guint8 *data, gsize size, guint64 version_word)
{
    for (gsize i = 0; i < G_N_ELEMENTS(raw_layouts); i++) {
        const struct raw_layout *layout = &raw_layouts[i];
        if (layout->version == (guint32)version_word)
            return layout->header_words * WORD + amount_at(data, size, RAW_BINARY_ID_BYTES * WORD) +
                   amount_at(data, size, RAW_RECORDS * WORD) * layout->record_size +
                   amount_at(data, size, RAW_COUNTERS * WORD) *
                       (version_word & FLAG_BYTE_COUNTERS ? 1 : WORD) +
                   amount_at(data, size, layout->name_bytes_word * WORD);
    }
    return 2 * WORD;
}

/* The hash table of functions is its number of buckets, that of entries, then a word a bucket. */
static guint64 least_indexed_size(const guint8 *data, gsize size)
{
    guint64 table = amount_at(data, size, INDEXED_TABLE_OFFSET * WORD);
    return table ? table + (2 + amount_at(data, size, table)) * WORD
                 : (INDEXED_TABLE_OFFSET + 1) * WORD;
}

/* Also if the data ends within the magic. */
static gboolean starts_like(const guint8 *data, gsize size, const char *magic)
{
    return size && memcmp(data, magic, MIN(size, WORD)) == 0;
}

gboolean profile_file_refuse_pointer(const guint8 *data, gsize size, GError **error)
{
    gsize length = strlen(LFS_POINTER_START);
    return size < length || memcmp(data, LFS_POINTER_START, length) != 0 ||
           error_fail(error, "this is a Git LFS pointer, not the profile itself; run git lfs pull");
}

gboolean profile_file_inspect_bytes(const guint8 *data, gsize size, struct profile_file *file,
                                    GError **error)
{
    *file = (struct profile_file){.is_empty = !size};
    if (!profile_file_refuse_pointer(data, size, error))
        return FALSE;
    if (codec_of_data(data, size))
        return error_fail(error, "the profile is compressed; see toolprof pgo decompress");

    guint64 version_word = word_at(data, size, VERSION * WORD), least_size;
    if (starts_like(data, size, RAW_MAGIC))
        least_size = least_raw_size(data, size, version_word);
    else if (starts_like(data, size, RAW_32_BIT_MAGIC))
        least_size = 2 * WORD;
    else if (starts_like(data, size, INDEXED_MAGIC))
        least_size = least_indexed_size(data, size);
    else
        return TRUE;
    if (size < least_size)
        return error_fail(
            error, "the profile is truncated: it has %zu bytes of at least %" G_GUINT64_FORMAT,
            size, least_size);
    file->level = version_word & FLAG_IR ? LEVEL_IR : LEVEL_FRONT_END;
    file->is_raw = !starts_like(data, size, INDEXED_MAGIC);
    file->version = (guint32)version_word;
    return TRUE;
}

gboolean profile_file_inspect(const char *path, struct profile_file *file, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_fail(error, "%s: not a regular file", path);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    if (!mapped)
        return FALSE;
    if (profile_file_inspect_bytes((const guint8 *)g_mapped_file_get_contents(mapped),
                                   g_mapped_file_get_length(mapped), file, error))
        return TRUE;
    g_prefix_error(error, "%s: ", path);
    return FALSE;
}
