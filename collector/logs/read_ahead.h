/* Reads, unpacks and unwinds logs on the other cores, while the caller makes sense of earlier ones.
 */
#pragma once
#include "../unwind/code.h"
#include "records.h"

struct unpacked_log {
    char *path;
    GError *error; /* If it could not be read; then there are no records. */
    gsize size;
    enum log_damage damage;
    Records *records;
    GArray *programs; /* From unwind_log(). */
};

typedef struct read_ahead ReadAhead;

ReadAhead *read_ahead_new(GPtrArray *paths, Code *code); /* Borrows both. */
void read_ahead_free(ReadAhead *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadAhead, read_ahead_free)

/* The logs in the order of their paths, each valid until the next call; then NULL. */
const struct unpacked_log *read_ahead_next(ReadAhead *reader);
