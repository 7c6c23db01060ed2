/* One sample: a thread's registers, and the words of its stack that an unwinder could need. */
#pragma once
#include "threads.h"

#include <ucontext.h>

/* In the signal handler. It may leave the sample for the next tick, which then counts for both. */
void snapshot_take(struct thread *thread, const ucontext_t *context);
