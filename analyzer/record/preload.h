/* Finds the shim and puts it into LD_PRELOAD. */
#pragma once
#include <glib.h>

/* The folder of the shim and its companions, in a build tree or under any install prefix.
 * LD_PRELOAD has no quoting, so if its path would need any, this gives a link to it. */
char *preload_folder(GError **error);

/* The current LD_PRELOAD with the shim of `folder` at its end, and no other copy of the shim. */
char *preload_variable(const char *folder);
