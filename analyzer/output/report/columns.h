/* A table as JSON columns, {"start": [...], "label": [...]}, which deflate well and parse fast.
 * Every cell is a whole number; text is the place of a string in the column "texts". */
#pragma once
#include "output/json.h"
#include "toolprof/trace.h"

typedef struct columns Columns;

Columns *columns_new(void);

/* `name` must be a literal. A column exists from its first cell on. */
void columns_add(Columns *columns, const char *name, gint64 value);
/* NULL gives -1. */
void columns_add_text(Columns *columns, const char *name, const char *text);
/* Adds "start", counted from the start before it, and "duration", both in microseconds. */
void columns_add_times(Columns *columns, gint64 start_ns, gint64 end_ns);

/* Frees `columns`. */
cJSON *columns_finish(Columns *columns);
