/* `export --format compile-commands`: Clang's JSON compilation database. */
#pragma once
#include "toolprof/trace.h"

void compile_commands_export(const Trace *trace, GString *out);
