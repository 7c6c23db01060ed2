#include "toolprof/error.h"

#include <errno.h>

GQuark toolprof_error_quark(void)
{
    return g_quark_from_static_string("toolprof-error");
}

gboolean error_fail(GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error,
                      g_error_new_valist(TOOLPROF_ERROR, TOOLPROF_ERROR_FAILED, format, values));
    va_end(values);
    return FALSE;
}

gboolean error_usage(GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error,
                      g_error_new_valist(TOOLPROF_ERROR, TOOLPROF_ERROR_USAGE, format, values));
    va_end(values);
    return FALSE;
}

gboolean error_from_errno(GError **error, const char *path)
{
    return error_fail(error, "%s: %s", path, g_strerror(errno));
}
