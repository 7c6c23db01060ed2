/* The compiler commands of a build, one for each source, as editors and linters want them. */
#pragma once
#include "steps/steps.h"

struct compilation {
    const char *directory;
    const char *source;   /* As the command gives it. */
    const char *output;   /* Likewise; NULL unless the command makes it from this source alone. */
    GPtrArray *arguments; /* Borrowed text, without other sources and dependency-file options. */
};

/* struct compilation, in order of start. Configure checks and repeats are left out. */
GArray *compilations_find(const Steps *steps);
