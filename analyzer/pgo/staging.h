/* Adds outputs to a folder, all or none. */
#pragma once
#include <glib.h>

/* Files are written to a hidden folder inside the destination. Unless they are committed,
 * freeing removes them, and the destination too if it was made for them. */
typedef struct staging Staging;

Staging *staging_new(const char *destination, GError **error);
void staging_free(Staging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, staging_free)

/* Where to write the output of this name for now. Borrowed. */
const char *staging_add(Staging *staging, const char *stem, const char *suffix);
/* Names a file that committing must not replace. */
void staging_protect(Staging *staging, const char *input_path);
gboolean staging_commit(Staging *staging, GError **error);
