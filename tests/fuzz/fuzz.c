#include "fuzz.h"

#include <zstd.h>

#define LARGEST_CONTENT (1 << 16)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t fuzz_mutate_packed(uint8_t *data, size_t size, size_t room, unsigned seed,
                          size_t header_size)
{
    static uint8_t content[LARGEST_CONTENT], packed[ZSTD_COMPRESSBOUND(LARGEST_CONTENT)];
    if (seed % 8 == 0 || size <= header_size || room <= header_size)
        return LLVMFuzzerMutate(data, size, room);
    size_t length =
        ZSTD_decompress(content, sizeof content, data + header_size, size - header_size);
    if (ZSTD_isError(length))
        return LLVMFuzzerMutate(data, size, room);

    /* Fields are found by their place, so most changes should not move any. */
    size_t growth = seed % 8 == 1 || !length ? 256 : 0;
    length = LLVMFuzzerMutate(content, length, MIN(length + growth, sizeof content));
    length = ZSTD_compress(packed, sizeof packed, content, length, 1);
    if (ZSTD_isError(length) || length > room - header_size)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(data + header_size, packed, length);
    return header_size + length;
}

GBytes *fuzz_bytes(const uint8_t *data, size_t size)
{
    char *copy = g_malloc0(size + 1);
    memcpy(copy, data, size);
    return g_bytes_new_take(copy, size);
}
