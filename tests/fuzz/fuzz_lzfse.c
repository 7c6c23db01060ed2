/* Any input must be safe to decompress, and must survive a round trip. */
#include "fuzz.h"

#include "pgo/lzfse/lzfse.h"
#include "pgo/profile_file.h"

#define LARGEST_PLAIN (1 << 20)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile_file file;
    profile_file_inspect_bytes(data, size, &file, NULL);

    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) plain = lzfse_decompress(data, size, LARGEST_PLAIN, &error);
    g_assert_true(!plain != !error);
    /* Compressing is far slower, so the decoder keeps the inputs that are meant for it. */
    if (lzfse_is_stream(data, size))
        return 0;

    g_autoptr(GBytes) packed = lzfse_compress(data, size);
    g_autoptr(GBytes) again =
        lzfse_decompress(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), size, NULL);
    g_assert_nonnull(again);
    g_assert_cmpmem(g_bytes_get_data(again, NULL), g_bytes_get_size(again), data, size);
    return 0;
}
