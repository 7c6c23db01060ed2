/* A table as JSON, a column to a field: {"start": "...", "label": "...", "texts": {"label":
 * [...]}}.
 *
 * A column is a string of whole numbers in base 32. That is half as long as decimals, deflates
 * faster, and costs the page nothing until it reads the column. viewer/shared/columns.ts is
 * the reader. */
#pragma once
#include "json.h"
#include "toolprof/trace.h"

typedef struct columns Columns;

Columns *columns_new(void);

/* `name` must be a literal. A column exists from its first cell on. */
void columns_add(Columns *columns, const char *name, gint64 value);
/* `text` may be NULL. Equal texts of a column are stored once. */
void columns_add_text(Columns *columns, const char *name, const char *text);
/* Adds "start", counted from the start before it, and "duration", both in microseconds. */
void columns_add_times(Columns *columns, gint64 start_ns, gint64 end_ns);

/* Frees `columns`. */
cJSON *columns_finish(Columns *columns);
