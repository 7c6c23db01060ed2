/* Blanks secrets in a trace itself, so that everything made from it follows. */
#pragma once
#include "toolprof/trace.h"

/* A pattern for redact_trace(), or NULL with a usage error. */
GRegex *redact_compile(const char *pattern, GError **error);

/* Replaces whatever any of `patterns` (GRegex) matches by a blank such as ***1***. Equal secrets
 * get equal blanks, so that files and commands that differed still differ. Every StringId and
 * every pointer to the trace's text becomes invalid. */
void redact_trace(Trace *trace, const GPtrArray *patterns);
