/* Rebuilds each sampled stack of one program from its records, and unwinds it. */
#pragma once
#include "toolprof/log.h"
#include "unwinder.h"

/* What the samples of one program came to. */
struct program_samples {
    GArray *stacks;  /* struct trace_stack, with the Code's function numbers */
    GArray *periods; /* guint32, for each of `stacks` */
    guint thread_count;
    gint64 period_ns; /* 0 if sampling never began. */
    gint64 start_up_ns;
};

/* `records` holds the program's struct log_record, in any order, and is changed. After a record
 * that is missing or makes no sense, nothing counts until sampling begins again. The caller clears
 * the result. */
struct program_samples replay_program(Code *code, Unwinder *unwinder, GPtrArray *records);
void program_samples_clear(struct program_samples *samples);
