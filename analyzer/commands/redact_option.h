/* --redact, which several commands take. A bad pattern is wrong usage, found before any work. */
#pragma once
#include "toolprof/trace.h"

#define REDACT_OPTION                                                                              \
    {                                                                                              \
        "redact", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, redact_option_add,             \
            "Blank recorded text that matches REGEX; may be repeated", "REGEX"                     \
    }

gboolean redact_option_add(const char *option, const char *pattern, gpointer data, GError **error);

/* Does nothing unless --redact was given. */
void redact_option_apply(Trace *trace);
