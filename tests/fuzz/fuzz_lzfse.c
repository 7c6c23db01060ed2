/* Any input must be safe to take for an LZFSE stream or for a profile. */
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
    return 0;
}
