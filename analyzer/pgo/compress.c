#include "pgo.h"

#include "folder.h"
#include "output/terminal.h"
#include "profile_file.h"
#include "staging.h"
#include "toolprof/error.h"
#include "toolprof/file.h"

struct conversion {
    const char *verb, *from_suffix, *to_suffix;
    GBytes *(*convert)(const struct codec *codec, const guint8 *data, gsize size, GError **error);
    const struct codec *codec;
};

static GBytes *compress_one(const struct codec *codec, const guint8 *data, gsize size,
                            GError **error)
{
    struct profile_file file;
    if (!profile_file_inspect_bytes(data, size, &file, error))
        return NULL;
    if (size <= CODEC_LARGEST_PLAIN)
        return codec->compress(data, size);
    error_fail(error, "it has %zu bytes; the limit is %zu", size, CODEC_LARGEST_PLAIN);
    return NULL;
}

static GBytes *decompress_one(const struct codec *codec, const guint8 *data, gsize size,
                              GError **error)
{
    if (!profile_file_refuse_pointer(data, size, error))
        return NULL;
    codec = codec_of_data(data, size);
    if (codec)
        return codec->decompress(data, size, CODEC_LARGEST_PLAIN, error);
    error_fail(error, size ? "this is neither an LZFSE nor a zstd stream" : "the file is empty");
    return NULL;
}

static gboolean convert_file(const struct conversion *conversion, const char *from, const char *to,
                             GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
    if (!file)
        return FALSE;
    g_autoptr(GBytes) result =
        conversion->convert(conversion->codec, (const guint8 *)g_mapped_file_get_contents(file),
                            g_mapped_file_get_length(file), error);
    if (!result) {
        g_prefix_error(error, "%s: ", from);
        return FALSE;
    }
    return file_write(to, g_bytes_get_data(result, NULL), g_bytes_get_size(result), error);
}

static gboolean convert_folder(const struct conversion *conversion, const char *input,
                               const char *output, GError **error)
{
    g_autoptr(GPtrArray) libraries = folder_stems(input, conversion->from_suffix, error);
    g_autoptr(Staging) staging = libraries ? staging_new(output, error) : NULL;
    if (!staging)
        return FALSE;
    for (guint i = 0; i < libraries->len; i++) {
        const char *library = libraries->pdata[i];
        terminal_line(stderr, STYLE_PLAIN, "%s %s", conversion->verb, library);
        g_autofree char *from = folder_path(input, library, conversion->from_suffix);
        staging_protect(staging, from);
        if (!convert_file(conversion, from, staging_add(staging, library, conversion->to_suffix),
                          error))
            return FALSE;
    }
    return staging_commit(staging, error);
}

gboolean pgo_compress(const struct codec *codec, const char *input, const char *output,
                      GError **error)
{
    struct conversion conversion = {"Compressing", INDEXED_SUFFIX, COMPRESSED_SUFFIX, compress_one,
                                    codec};
    return convert_folder(&conversion, input, output, error);
}

gboolean pgo_decompress(const char *input, const char *output, GError **error)
{
    struct conversion conversion = {"Decompressing", COMPRESSED_SUFFIX, INDEXED_SUFFIX,
                                    decompress_one};
    return convert_folder(&conversion, input, output, error);
}
