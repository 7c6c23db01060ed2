/* Who wrote and read one file, and what touching it rebuilds. */
#pragma once
#include "steps/steps.h"

typedef struct why {
    const char *path;
    GArray
        *rows[ACCESS_KINDS]; /* guint32: one row for each step, scheduler or script that did so. */
    GArray *rebuilt;         /* guint32: steps, in order of start. */
    gint64 rebuild_ns;       /* Their CPU time. */
} Why;

/* The file is `absolute` if the trace has that; otherwise the only one whose path ends in `typed`.
 * Returns NULL and sets `error` if there is none, or several. */
Why *why_find(const Steps *steps, const char *typed, const char *absolute, GError **error);
void why_free(Why *why);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Why, why_free)
