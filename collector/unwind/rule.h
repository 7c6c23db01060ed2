/* How to get from one instruction to its caller, in a form that takes nanoseconds to follow.
 *
 * libunwind takes microseconds, as it runs the table's program anew for every frame. So it is asked
 * once for each instruction, with made-up registers and a made-up stack, and its answer shows the
 * rule. The few rules that are more than an offset from a register stay with libunwind. */
#pragma once
#include "cursor.h"

enum rule_kind {
    RULE_NONE,
    RULE_OUTERMOST,
    RULE_OFFSETS,
    RULE_COMPLEX, /* Only cursor_step() can follow it. */
};

struct rule {
    guint8 kind;
    guint8 base; /* The caller's stack pointer is this register plus `frame_size`. */
    guint8 saved[LOG_REGISTERS]; /* How many words below that a register lies; 0 if it is kept. */
    gint32 frame_size;
};

/* `pc` must have an entry in the unwind table. */
struct rule rule_learn(Cursor *cursor, guint64 pc);

/* For code that has pushed nothing yet, so that the return address is on top of the stack. */
struct rule rule_at_entry(void);
