/* jprof's two listings, as markup that needs no script: the flat profile, and each function between
 * its callers and callees. */
#pragma once
#include "toolprof/profile.h"

/* `anchor` starts the ids of its elements. */
void listing_append(GString *markup, const Profile *profile, const char *anchor);
