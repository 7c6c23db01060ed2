/* Reads the file events of logs. */
#pragma once
#include "history.h"

typedef struct touch_reader TouchReader;

TouchReader *touch_reader_new(History *history);
void touch_reader_free(TouchReader *reader);

void touch_reader_begin(TouchReader *reader, const Records *records); /* For each log. */

/* Adds to the history's touches and renames. Ignores a record that is no file event. */
void touch_reader_take(TouchReader *reader, const struct record *record);

/* The row of a file in the trace, which is added if it is new. */
guint32 touches_file(History *history, const char *path);
