/* Makes the profile of a huge build small enough for a page, by sampling its samples. */
#pragma once
#include "split.h"

struct thin_limits {
    guint samples, nodes;
    guint owners; /* How many of the heaviest processes stay apart when it has to be thinned. */
};

typedef struct thinned {
    Profile *profile;
    guint32 *node_segments; /* By node of `profile`; 0 throughout without a split. */
    gboolean estimated;     /* Some stacks stand in for others. */
    guint owners_kept; /* If not 0, the samples of all other processes have lost their owner. */
} Thinned;

/* The weight of the whole, of each segment of `split` (which may be NULL) and of each process that
 * stays apart is kept exactly. The shares of stacks within them are kept on average. */
Thinned *thin_profile(const Profile *profile, const Split *split, struct thin_limits limits);
void thin_free(Thinned *thinned);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Thinned, thin_free)
