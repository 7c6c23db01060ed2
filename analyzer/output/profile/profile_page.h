/* The page of one profile, as `jprof` and `split` write it: a flame graph and jprof's listings. */
#pragma once
#include "toolprof/profile.h"

struct profile_page {
    const char *title;
    const char *navigation; /* Markup that goes below the title. May be NULL. */
    const GPtrArray *notes; /* Sentences about what is missing. May be NULL. */
    const GArray *threads;  /* The id (gint32) of each owner, for a report on each. May be NULL. */
    guint depth;            /* If not 0, only so many of the innermost frames count. */
};

/* The path "-" is standard output. */
gboolean profile_page_write(const struct profile_page *page, const Profile *profile,
                            const char *path, GError **error);
