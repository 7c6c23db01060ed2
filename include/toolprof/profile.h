/* Weighted stacks: the one model behind splits, flame graphs and call graphs.
 *
 * In the profile of a build, a stack is the chain of programs that led to a process, then the
 * functions inside it, and the weights add up to the build's CPU time. Stacks share their outer
 * frames as a tree, stored in preorder: a node is followed by everything below it, so one pass
 * over the array walks the tree however deep it is. */
#pragma once
#include "trace.h"

#define PROFILE_NO_ROW G_MAXUINT32

enum profile_unit {
    PROFILE_HITS,
    PROFILE_MICROSECONDS, /* Of CPU time. */
};

enum profile_frame_kind {
    FRAME_FUNCTION,
    FRAME_PROGRAM,
    FRAME_UNNAMED, /* A function that has no symbol, or a mark such as [start-up]. */
};

struct profile_frame {
    char *name;
    char *module; /* The path of its executable or library, or NULL. */
    enum profile_frame_kind kind;
};

struct profile_node {
    guint32 caller; /* An earlier node, or PROFILE_NO_ROW. */
    guint32 frame;
};

struct profile_sample {
    guint32 node;  /* Its innermost frame. */
    guint32 owner; /* The row of its process or thread, or PROFILE_NO_ROW. */
    gint64 weight; /* Positive. */
};

typedef struct profile {
    enum profile_unit unit;
    gint64 weight;   /* Of all samples. */
    GArray *frames;  /* struct profile_frame. Shared with its subsets, so some may be unused. */
    GArray *nodes;   /* struct profile_node. Each is on the stack of some sample. */
    GArray *samples; /* struct profile_sample, by node and then by owner; no pair occurs twice. */
} Profile;

void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* The profile of `samples`, which name nodes of `whole` and may be in any order. */
Profile *profile_subset(const Profile *whole, const GArray *samples);

/* By node, the weight of the samples that end in it, and of those that pass through it as well.
 * The caller frees the array. */
gint64 *profile_self_weights(const Profile *profile);
gint64 *profile_total_weights(const Profile *profile);

static inline const struct profile_frame *profile_frame(const Profile *profile, guint32 frame)
{
    return &g_array_index(profile->frames, struct profile_frame, frame);
}

static inline const struct profile_node *profile_node(const Profile *profile, guint32 node)
{
    return &g_array_index(profile->nodes, struct profile_node, node);
}

static inline const struct profile_sample *profile_sample(const Profile *profile, guint32 sample)
{
    return &g_array_index(profile->samples, struct profile_sample, sample);
}

/* Building. */

typedef struct profile_builder ProfileBuilder;

ProfileBuilder *profile_builder_new(enum profile_unit unit);
/* One that has the frames of `profile`, and to which no others may be added. */
ProfileBuilder *profile_builder_new_like(const Profile *profile);
/* Frees the builder. */
Profile *profile_builder_end(ProfileBuilder *builder);

/* These two return the row that is already there, if there is one. Text is copied. */
guint32 profile_builder_frame(ProfileBuilder *builder, const char *name, const char *module,
                              enum profile_frame_kind kind);
guint32 profile_builder_node(ProfileBuilder *builder, guint32 caller, guint32 frame);
/* Saves the look-up and its memory, for a caller who knows that the node is new. */
guint32 profile_builder_new_node(ProfileBuilder *builder, guint32 caller, guint32 frame);
/* A weight of 0 adds nothing. */
void profile_builder_sample(ProfileBuilder *builder, guint32 node, guint32 owner, gint64 weight);

/* Two rows as the key of a table from profile_pair_table_new(). */
static inline gpointer profile_pair(guint32 first, guint32 second)
{
    return GSIZE_TO_POINTER((gsize)first << 32 | second);
}
GHashTable *profile_pair_table_new(void);
