/* Walks a copied stack outward, a frame at a time.
 *
 * Only unwind tables are followed. Where there is none the walk fails, as a guess could give time
 * to a function that never ran. An unwinder belongs to one thread at a time. */
#pragma once
#include "cursor.h"

typedef struct unwinder Unwinder;

/* Pointers to code, in the registers and in the words, are code addresses (see code.h). */
struct stack_image {
    guint64 registers[LOG_REGISTERS];
    guint64 top;
    const guint64 *words; /* From the top down. */
    gsize word_count;
};

struct frame {
    guint64 pc, sp, fp;
    guint32 function; /* Its number in the Code. */
};

Unwinder *unwinder_new(Code *code);
void unwinder_free(Unwinder *unwinder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unwinder, unwinder_free)
Code *unwinder_code(const Unwinder *unwinder);

/* Gives the innermost frame. The image's words must stay as they are during the walk. */
enum unwind_result unwinder_begin(Unwinder *unwinder, const struct stack_image *image,
                                  struct frame *frame);
/* Replaces `frame`, as the last call gave it, by its caller. */
enum unwind_result unwinder_step(Unwinder *unwinder, struct frame *frame);
