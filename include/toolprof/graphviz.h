/* Graphviz's dot, run as a program, so that toolprof builds and works without it. */
#pragma once
#include <glib.h>

#define GRAPHVIZ_MAX_CPU_S 120

/* What `dot -TFORMAT` prints for `source`. On failure, returns NULL and sets `error` to dot's own
 * words or to what must be installed. */
char *graphviz_run(const char *format, const char *source, GError **error);
