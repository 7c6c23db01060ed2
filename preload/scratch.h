/* Working memory for hooks, which have no heap and next to no stack. It is safe in a signal
 * handler and in a vfork child, and is kept for the next use instead of being unmapped. */
#pragma once
#include <stdatomic.h>
#include <stddef.h>

struct scratch {
    atomic_int taken;
    char *data; /* Not cleared between uses. */
    size_t size;
};

struct scratch *scratch_take(size_t size);    /* NULL if there is none to be had. */
void scratch_return(struct scratch *scratch); /* Accepts NULL. */

/* A vfork child that execs cannot return its memory, so this has the kernel do it. It lasts until
 * the next call; NULL cancels it. Only for a borrowed process (see shim.h). */
void scratch_return_on_exec(struct scratch *scratch);
