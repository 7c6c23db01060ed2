/* The shim's notes of why it did not ask a compiler for timings, put into words. */
#pragma once
#include "toolprof/trace.h"

/* Adds a gap for each reason and program that the files' names hold. Returns how many commands
 * asked for timings themselves. */
guint notes_describe(Trace *trace, const GPtrArray *paths);
