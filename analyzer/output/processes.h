/* `export --format processes`: one JSON object a line, in order of start. */
#pragma once
#include "toolprof/trace.h"

void processes_export(const Trace *trace, GString *out);
