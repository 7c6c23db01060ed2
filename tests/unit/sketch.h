/* Small traces written by hand. Add rows in order of start, so that sealing keeps their numbers. */
#pragma once
#include "toolprof/trace.h"

Trace *sketch_new(int cores);

/* A process that exits 0 and, unless changed through sketch_row(), uses no CPU. `command` is split
 * as a shell would. Returns its row. */
guint32 sketch_process(Trace *trace, guint32 parent, const char *command, int start_ms, int end_ms);
struct trace_process *sketch_row(Trace *trace, guint32 row);

/* Gives the process that was added last an access. */
void sketch_access(Trace *trace, enum trace_access_kind kind, const char *path, int time_ms);
