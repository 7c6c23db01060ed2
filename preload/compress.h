/* zstd with no heap and none of the caller's stack. One caller at a time. */
#pragma once
#include <stdbool.h>
#include <sys/uio.h>

/* On success, `frame` is valid until the next call. `size` is at most LOG_BATCH_MAX. */
bool compress_frame(const void *data, size_t size, struct iovec *frame);
