/* Names the addresses of a jprof log as jprof does: by the nearest symbol at or below. */
#pragma once
#include "../../symbols/module.h"
#include "toolprof/jprof.h"

struct jprof_library {
    char *path;
    guint64 base;
};

/* The struct jprof_library of each whole entry of a jprof-map. Adds to `warnings` if it is torn. */
GArray *jprof_map_parse(GBytes *map, GPtrArray *warnings);

/* Fills log->names. Relative paths of libraries start at `folder`. Fails only if `program` cannot
 * be read. */
gboolean jprof_name_addresses(JprofLog *log, const char *program, const GArray *libraries,
                              const char *folder, GError **error);

/* Works out where a position-independent program was loaded. FALSE if the log does not settle it.
 */
gboolean jprof_find_base(const JprofLog *log, const Module *program, guint64 *base);
