/* Divides a profile by a split file: a stack belongs to the first line that matches any frame. */
#pragma once
#include "toolprof/profile.h"
#include "toolprof/split_file.h"

enum split_dialect {
    /* Short names, programs and a final "*" match too; lines with one label form one segment. */
    SPLIT_TOOLPROF,
    /* Whole names only, and a segment for each line. */
    SPLIT_JPROF,
};

struct segment {
    char *label; /* NULL for the remainder. */
    gint64 weight;
};

typedef struct split {
    const Profile *profile; /* Borrowed. */
    enum split_dialect dialect;
    GArray *segments;       /* struct segment, in the order of the file; the remainder is last. */
    guint32 *node_segments; /* By node of the profile: the segment of stacks that end there. */
    GArray *unmatched;      /* The indices (guint) of rules whose name no frame has. */
} Split;

Split *split_profile(const Profile *profile, const SplitFile *file, enum split_dialect dialect);
void split_free(Split *split);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Split, split_free)

/* The stacks of one segment. */
Profile *split_segment_profile(const Split *split, guint segment);

/* A sentence for each name that matched nothing, with the nearest names that would. */
GPtrArray *split_warnings(const Split *split, const SplitFile *file);

static inline const struct segment *split_segment(const Split *split, guint index)
{
    return &g_array_index(split->segments, struct segment, index);
}
