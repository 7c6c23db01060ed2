#include "redact_option.h"

#include "toolprof/redact.h"

static GPtrArray *patterns;

gboolean redact_option_add(G_GNUC_UNUSED const char *option, const char *pattern,
                           G_GNUC_UNUSED gpointer data, GError **error)
{
    GRegex *regex = redact_compile(pattern, error);
    if (!regex)
        return FALSE;
    if (!patterns)
        patterns = g_ptr_array_new();
    g_ptr_array_add(patterns, regex);
    return TRUE;
}

void redact_option_apply(Trace *trace)
{
    if (patterns)
        redact_trace(trace, patterns);
}
