/* Reads the file events of one log. */
#pragma once
#include "history.h"

typedef struct touch_reader TouchReader;

TouchReader *touch_reader_new(History *history, const Records *records);
void touch_reader_free(TouchReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TouchReader, touch_reader_free)

/* Adds to the history's touches and renames. Ignores a record that is no file event. */
void touch_reader_take(TouchReader *reader, const struct record *record);

/* The row of a file in the trace, which is added if it is new. */
guint32 touches_file(History *history, const char *path);
