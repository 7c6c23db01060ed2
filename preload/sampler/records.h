/* Writes the sampler's records, numbered in one sequence. */
#pragma once
#include "toolprof/log.h"
#include "toolprof/sample_log.h"

#include <stddef.h>

/* Fills in the `sequence` that `body` starts with. `rest` follows the body. */
void records_write(enum log_type type, void *body, size_t size, const void *rest, size_t rest_size);

void records_after_fork(void);
