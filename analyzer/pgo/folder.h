/* Finds the profiles in a folder. */
#pragma once
#include <glib.h>

/* The names, without `suffix`, of the visible files that end in it, in order. It is an error if
 * there are none. */
GPtrArray *folder_stems(const char *folder, const char *suffix, GError **error);
char *folder_path(const char *folder, const char *stem, const char *suffix);
