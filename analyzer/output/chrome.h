/* `export --format chrome`: the Trace Event Format of Perfetto, speedscope and chrome://tracing. */
#pragma once
#include "toolprof/trace.h"

void chrome_export(const Trace *trace, GString *out);
