/* Folders of profiles: finding the inputs in one, and adding outputs to one all or none. */
#pragma once
#include <glib.h>

/* The names, without `suffix`, of the visible files that end in it, in order. It is an error if
 * there are none. */
GPtrArray *folder_stems(const char *folder, const char *suffix, GError **error);
char *folder_path(const char *folder, const char *stem, const char *suffix);

/* Outputs are written to a hidden folder inside the destination. Unless they are committed,
 * freeing removes them, and the destination too if it was made for them. */
typedef struct outputs Outputs;

Outputs *outputs_new(const char *destination, GError **error);
void outputs_free(Outputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outputs, outputs_free)

/* Where to write the output of this name for now. Borrowed. */
const char *outputs_add(Outputs *outputs, const char *stem, const char *suffix);
/* Names a file that committing must not replace. */
void outputs_protect(Outputs *outputs, const char *input_path);
gboolean outputs_commit(Outputs *outputs, GError **error);
