/* What became of each file: a build writes under one name and renames to another. */
#pragma once
#include "history.h"

typedef struct fates Fates;

Fates *fates_find(History *history); /* May add files to the trace. */
void fates_free(Fates *fates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fates, fates_free)

/* The last name of what the build had written to `file` by `time_ns`; any other file keeps its own.
 */
guint32 fates_final_name(const Fates *fates, guint32 file, gint64 time_ns);
