/* Apart from the decoder's target, which compressing would slow down a hundredfold. */
#include "fuzz.h"

#include "pgo/lzfse/lzfse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) packed = lzfse_compress(data, size);
    g_autoptr(GBytes) again =
        lzfse_decompress(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), size, NULL);
    g_assert_nonnull(again);
    g_assert_cmpmem(g_bytes_get_data(again, NULL), g_bytes_get_size(again), data, size);
    return 0;
}
