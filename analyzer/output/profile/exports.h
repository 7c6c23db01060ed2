/* The stack model of a build, for other tools. */
#pragma once
#include "toolprof/trace.h"

/* `export --format folded`: on each line a stack, outermost first, and its microseconds of CPU. */
void folded_export(const Trace *trace, GString *out);

/* `export --format dot`: the call graph as gprof2dot would write it, with its default pruning. */
void dot_export(const Trace *trace, GString *out);
