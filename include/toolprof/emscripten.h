/* The logs that Emscripten's tools write under EMPROFILE=1. */
#pragma once
#include "trace.h"

/* Where the tools write. The caller frees the path. */
char *emscripten_default_folder(void);

/* The default folder and any other in which the build was seen to write such logs, as it does if it
 * sets TMPDIR. Each is there once, and is the user's own. */
GPtrArray *emscripten_folders_of(const Trace *trace);

/* Deletes the logs in the default folder, adding their number to `*count`. */
gboolean emscripten_clear(guint *count, GError **error);

enum emscripten_scope {
    EMSCRIPTEN_RECORDED, /* Only the logs of processes that the trace has. */
    EMSCRIPTEN_ALL,
};

/* Adds the logs in a folder to a sealed trace, which may be empty, and seals it again. A process
 * that both know stays one row. Adds to `spent` the paths of the logs that are of no further use.
 */
void emscripten_import(Trace *trace, const char *folder, enum emscripten_scope scope,
                       GPtrArray *spent);
