/* Brings the compilers' own timings into a trace: see include/toolprof/compiler_traces.h. */
#pragma once
#include "toolprof/trace.h"

/* For the sealed trace of one log folder, whose files with COMPILER_FILE_PREFIX are `paths`. Takes
 * what the shim added out of the arguments, fills the costs and spans, and says in the gaps why a
 * compiler has none. Adds copies of the paths that it is done with to `spent`: all of them, unless
 * the build `is_running`. */
void compiler_traces_import(Trace *trace, const GPtrArray *paths, gboolean is_running,
                            GPtrArray *spent);

/* After traces were merged: gives each header, template, function and pass one row again. */
void compiler_traces_unite(Trace *trace);
