#include "fuzz.h"

#include <zstd.h>

#define LARGEST_CONTENT (1 << 16)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Returns the size of one of the frames from `*start` on, which it moves there; or 0. */
static size_t pick_frame(const uint8_t *data, size_t size, size_t *start, GRand *random)
{
    size_t picked = 0;
    int count = 0;
    for (size_t at = *start, length = 0; at < size; at += length) {
        length = ZSTD_findFrameCompressedSize(data + at, size - at);
        if (ZSTD_isError(length))
            break;
        if (g_rand_int_range(random, 0, ++count) == 0) {
            *start = at;
            picked = length;
        }
    }
    return picked;
}

size_t fuzz_mutate_packed(uint8_t *data, size_t size, size_t room, unsigned seed,
                          size_t header_size)
{
    static uint8_t content[LARGEST_CONTENT], packed[ZSTD_COMPRESSBOUND(LARGEST_CONTENT)];
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t start = header_size, old_size = pick_frame(data, size, &start, random);
    size_t length = ZSTD_decompress(content, sizeof content, data + MIN(start, size), old_size);
    if (!length || ZSTD_isError(length) || seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, room);

    if (seed % 8 == 1) {
        length = LLVMFuzzerMutate(content, length, MIN(length + 256, sizeof content));
    } else {
        /* Fields are found by their place, so most changes stay within a few bytes. */
        size_t at = (size_t)g_rand_int_range(random, 0, (int)length), few = MIN(length - at, 16);
        LLVMFuzzerMutate(content + at, few, few);
    }
    size_t new_size = ZSTD_compress(packed, sizeof packed, content, length, 1);
    if (ZSTD_isError(new_size) || size - old_size + new_size > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + new_size, data + start + old_size, size - start - old_size);
    memcpy(data + start, packed, new_size);
    return size - old_size + new_size;
}

GBytes *fuzz_bytes(const uint8_t *data, size_t size)
{
    char *copy = g_malloc0(size + 1);
    memcpy(copy, data, size);
    return g_bytes_new_take(copy, size);
}
