/* What libFuzzer calls, and what the targets share. */
#pragma once
#include <glib.h>
#include <stdint.h>

/* Each target defines this and returns 0. `data` is not followed by a NUL byte. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define this, to change an input in place. Returns the new size. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* A mutator for a file of `header_size` plain bytes and then zstd frames. Mostly it changes what
 * one frame holds and packs that again, since hardly any change to packed bytes would get past
 * their checksum. Inputs stay real files, which toolprof itself opens. */
size_t fuzz_mutate_packed(uint8_t *data, size_t size, size_t room, unsigned seed,
                          size_t header_size);

/* A copy that is followed by a NUL byte, as file_read() gives. */
GBytes *fuzz_bytes(const uint8_t *data, size_t size);
