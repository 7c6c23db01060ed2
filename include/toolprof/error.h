/* Errors name their file and travel upward; only main() prints them. */
#pragma once
#include <glib.h>

#define TOOLPROF_ERROR (toolprof_error_quark())
GQuark toolprof_error_quark(void);

enum toolprof_error {
    TOOLPROF_ERROR_FAILED, /* Exit status 1. */
    TOOLPROF_ERROR_USAGE,  /* Exit status 2. */
};

/* Each sets `error` and returns FALSE. */
gboolean error_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean error_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "PATH: what errno says". */
gboolean error_from_errno(GError **error, const char *path);
