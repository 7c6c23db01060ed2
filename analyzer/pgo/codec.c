#include "codec.h"

#include "lzfse/lzfse.h"
#include "toolprof/error.h"

#include <zstd.h>

/* Profiles are compressed once and then kept in a repository. */
#define ZSTD_LEVEL 15

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)

static gboolean is_zstd(const guint8 *data, gsize size)
{
    guint32 magic = GUINT32_TO_LE(ZSTD_MAGICNUMBER);
    return size >= sizeof magic && memcmp(data, &magic, sizeof magic) == 0;
}

static GBytes *compress_zstd(const guint8 *data, gsize size)
{
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    gsize room = ZSTD_compressBound(size);
    guint8 *packed = g_malloc(room);
    gsize used = ZSTD_compress2(context, packed, room, data, size);
    if (ZSTD_isError(used)) /* With this much room, only for lack of memory. */
        g_error("zstd: %s", ZSTD_getErrorName(used));
    return g_bytes_new_take(packed, used);
}

/* As a stream, since a frame need not state its size. One that does is refused at once. */
static GBytes *decompress_zstd(const guint8 *data, gsize size, gsize limit, GError **error)
{
    g_autoptr(ZSTD_DCtx) context = ZSTD_createDCtx();
    g_autoptr(GString) plain = g_string_new(NULL);
    ZSTD_inBuffer in = {data, size};
    guint64 stated = ZSTD_getFrameContentSize(data, size);
    gboolean states_too_much = stated < ZSTD_CONTENTSIZE_ERROR && stated > limit;
    for (gsize wanted = 1; wanted || in.pos < in.size;) {
        gsize done = plain->len;
        g_string_set_size(plain, done + ZSTD_DStreamOutSize());
        ZSTD_outBuffer out = {plain->str, plain->len, done};
        wanted = ZSTD_decompressStream(context, &out, &in);
        g_string_set_size(plain, out.pos);
        if (ZSTD_isError(wanted))
            error_fail(error, "the zstd stream is damaged: %s", ZSTD_getErrorName(wanted));
        else if (states_too_much || plain->len > limit)
            error_fail(error, "it would decompress to more than the limit of %zu bytes", limit);
        else if (wanted && in.pos == in.size && out.pos < out.size)
            error_fail(error, "the zstd stream is truncated");
        else
            continue;
        return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&plain));
}

static const struct codec codecs[] = {
    {"lzfse", lzfse_is_stream, lzfse_compress, lzfse_decompress},
    {"zstd", is_zstd, compress_zstd, decompress_zstd},
};

const struct codec *codec_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(codecs); i++)
        if (g_str_equal(codecs[i].name, name))
            return &codecs[i];
    return NULL;
}

const struct codec *codec_of_data(const guint8 *data, gsize size)
{
    for (gsize i = 0; i < G_N_ELEMENTS(codecs); i++)
        if (codecs[i].recognizes(data, size))
            return &codecs[i];
    return NULL;
}
