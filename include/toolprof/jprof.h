/* The binary logs of Mozilla's jprof, and the names of the addresses in them. */
#pragma once
#include <glib.h>

#define JPROF_MAX_DEPTH (1 << 20)

struct jprof_sample {
    guint32 section; /* From 0; each resumption after a pause starts one. */
    gint32 thread;
    guint32 first, depth; /* Rows of `addresses`, innermost first. */
};

typedef struct jprof_log {
    GArray *samples;   /* struct jprof_sample, in the order in which they were taken */
    GArray *addresses; /* guint64 */
    GHashTable *names; /* Address -> demangled name. Filled by jprof_log_read(). */
    GPtrArray *warnings, *diagnostics; /* Sentences without a full stop. */
} JprofLog;

/* Reads a log, and names its addresses from `program` and the libraries in its jprof-map. What
 * precedes a torn sample is kept. On failure, returns NULL and sets `error`. */
JprofLog *jprof_log_read(const char *path, const char *program, GError **error);
/* Only the samples. */
JprofLog *jprof_log_parse(GBytes *bytes, GError **error);

void jprof_log_free(JprofLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JprofLog, jprof_log_free)

static inline const struct jprof_sample *jprof_sample(const JprofLog *log, guint index)
{
    return &g_array_index(log->samples, struct jprof_sample, index);
}

static inline guint64 jprof_address(const JprofLog *log, guint32 row)
{
    return g_array_index(log->addresses, guint64, row);
}
