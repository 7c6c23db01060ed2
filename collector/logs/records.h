/* One log as a list of records. Nothing in a log is trusted. */
#pragma once
#include "toolprof/log.h"

#include <glib.h>

struct record {
    const struct log_batch *batch;
    const struct log_record *header;
};

enum log_damage {
    LOG_WHOLE,
    LOG_EMPTY,
    LOG_TORN, /* The records before the damage are there. */
    LOG_FOREIGN,
    LOG_TOO_NEW,
    LOG_TOO_LARGE,
};

/* Holds one log at a time, reusing its memory. */
typedef struct records {
    GArray *list; /* struct record, in order of time */
    char *bytes;
    gsize room;
} Records;

Records *records_new(void);
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

enum log_damage records_read(Records *records, const void *log, gsize size);
const char *records_describe_damage(enum log_damage damage); /* "is empty" */

/* Reads through a record. Once it runs out, it gives NULL for a body and "" for text. */
struct record_cursor {
    const char *next, *end;
};

struct record_cursor record_cursor(const struct record *record);
const void *record_take(struct record_cursor *cursor, gsize size);
const char *record_take_text(struct record_cursor *cursor);
