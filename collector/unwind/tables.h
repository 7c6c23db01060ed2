/* Fills a trace's functions, stacks and samples, one program at a time, and notes what is missing
 * from them. Only names and counts get there: no address of a process, and no word of a stack. */
#pragma once
#include "replay.h"
#include "toolprof/trace.h"

typedef struct sample_tables SampleTables;

SampleTables *sample_tables_new(Trace *trace, Code *code);

/* The process must already have its CPU time. */
void sample_tables_add(SampleTables *tables, guint32 row, const struct program_samples *samples);

/* Adds the notes to the trace's gaps, and frees `tables`. */
void sample_tables_finish(SampleTables *tables);
