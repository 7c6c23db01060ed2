/* Cutting off small branches would move their time to their callers and bias every table of
 * functions. Instead, the light samples of a group are laid end to end and one is picked at each
 * even step, to carry the weight of that step. They lie in preorder, so every subtree of a group
 * keeps its weight to within one step. */
#include "thin.h"

struct thinning {
    const Profile *profile;
    const Split *split;
    GHashTable *owner_weights; /* Of the processes that stay apart: row -> weight */
    GArray *samples;           /* The profile's, with other owners pooled, sorted into groups. */
    GArray *picked;
    gboolean estimated;
};

static guint32 segment_of(const Split *split, guint32 node)
{
    return split ? split->node_segments[node] : 0;
}

static int compare_weights(gconstpointer a, gconstpointer b)
{
    const struct profile_sample *left = a, *right = b;
    return (left->weight < right->weight) - (left->weight > right->weight);
}

/* Returns whether any others are left. */
static gboolean find_heaviest_owners(struct thinning *thinning, guint most)
{
    g_autoptr(GArray) owners = g_array_new(FALSE, TRUE, sizeof(struct profile_sample));
    for (guint i = 0; i < thinning->profile->samples->len; i++) {
        const struct profile_sample *sample = profile_sample(thinning->profile, i);
        if (sample->owner == PROFILE_NO_ROW)
            continue;
        g_array_set_size(owners, MAX(owners->len, sample->owner + 1));
        struct profile_sample *sum = &g_array_index(owners, struct profile_sample, sample->owner);
        sum->owner = sample->owner;
        sum->weight += sample->weight;
    }
    g_array_sort(owners, compare_weights);
    for (guint i = 0; i < owners->len; i++) {
        const struct profile_sample *sum = &g_array_index(owners, struct profile_sample, i);
        if (!sum->weight || i == most)
            return sum->weight > 0;
        g_hash_table_insert(thinning->owner_weights, GUINT_TO_POINTER(sum->owner),
                            GSIZE_TO_POINTER(sum->weight));
    }
    return FALSE;
}

static int compare_groups(gconstpointer a, gconstpointer b, gpointer split)
{
    const struct profile_sample *left = a, *right = b;
    if (left->owner != right->owner)
        return left->owner < right->owner ? -1 : 1;
    return (int)segment_of(split, left->node) - (int)segment_of(split, right->node);
}

static void group_samples(struct thinning *thinning)
{
    GArray *samples = thinning->samples;
    guint pool = G_MAXUINT; /* The latest sample that has no owner. */
    for (guint i = 0; i < thinning->profile->samples->len; i++) {
        struct profile_sample sample = *profile_sample(thinning->profile, i);
        if (!g_hash_table_contains(thinning->owner_weights, GUINT_TO_POINTER(sample.owner))) {
            if (pool != G_MAXUINT &&
                g_array_index(samples, struct profile_sample, pool).node == sample.node) {
                g_array_index(samples, struct profile_sample, pool).weight += sample.weight;
                continue;
            }
            sample.owner = PROFILE_NO_ROW;
            pool = samples->len;
        }
        g_array_append_val(samples, sample);
    }
    g_array_sort_with_data(samples, compare_groups, (gpointer)thinning->split); /* Stable. */
}

static void pick_from_group(struct thinning *thinning, const struct profile_sample *group,
                            guint count, gint64 step)
{
    gint64 light = 0;
    for (guint i = 0; i < count; i++)
        light += group[i].weight < step ? group[i].weight : 0;
    gint64 picks = (light + step - 1) / step;

    gint64 passed = 0, given = 0, picked = 0;
    for (guint i = 0; i < count; i++) {
        struct profile_sample sample = group[i];
        if (sample.weight < step) {
            passed += sample.weight;
            while (picked < picks && (__int128)light * (2 * picked + 1) / picks / 2 < passed)
                picked++;
            sample.weight = (gint64)((__int128)light * picked / MAX(picks, 1)) - given;
            given += sample.weight;
            thinning->estimated |= sample.weight != group[i].weight;
        }
        if (sample.weight)
            g_array_append_val(thinning->picked, sample);
    }
}

/* Half of the budget goes by weight, and half to the processes that stay apart in equal parts. */
static void pick(struct thinning *thinning, guint budget)
{
    const struct profile_sample *samples = (struct profile_sample *)thinning->samples->data;
    guint owners = g_hash_table_size(thinning->owner_weights);
    g_array_set_size(thinning->picked, 0);
    for (guint first = 0, end = 0; first < thinning->samples->len; first = end) {
        while (end < thinning->samples->len &&
               !compare_groups(&samples[first], &samples[end], (gpointer)thinning->split))
            end++;
        gint64 own = (gint64)GPOINTER_TO_SIZE(
            g_hash_table_lookup(thinning->owner_weights, GUINT_TO_POINTER(samples[first].owner)));
        gint64 step = thinning->profile->weight / MAX(owners ? budget / 2 : budget, 1);
        if (own)
            step = MIN(step, own / MAX(budget / 2 / MAX(owners, 1), 1));
        pick_from_group(thinning, samples + first, end - first, step + 1);
    }
}

static int compare_nodes(gconstpointer a, gconstpointer b)
{
    const struct profile_sample *left = a, *right = b;
    return (left->node > right->node) - (left->node < right->node);
}

/* A subset keeps the order of nodes, so its samples pair up with those picked, once sorted. */
static void keep(Thinned *thinned, const Profile *profile, const Split *split, GArray *picked)
{
    g_clear_pointer(&thinned->profile, profile_free);
    g_free(thinned->node_segments);
    thinned->profile = profile_subset(profile, picked);
    thinned->node_segments = g_new0(guint32, thinned->profile->nodes->len + 1);
    for (guint i = 0; i < picked->len; i++)
        thinned->node_segments[profile_sample(thinned->profile, i)->node] =
            segment_of(split, g_array_index(picked, struct profile_sample, i).node);
}

Thinned *thin_profile(const Profile *profile, const Split *split, struct thin_limits limits)
{
    Thinned *thinned = g_new0(Thinned, 1);
    if (profile->samples->len <= limits.samples && profile->nodes->len <= limits.nodes) {
        keep(thinned, profile, split, profile->samples);
        return thinned;
    }

    g_autoptr(GHashTable) owner_weights = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));
    g_autoptr(GArray) picked = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));
    struct thinning thinning = {profile, split, owner_weights, samples, picked};
    if (find_heaviest_owners(&thinning, limits.owners))
        thinned->owners_kept = limits.owners;
    group_samples(&thinning);

    /* How many nodes a sample brings depends on the depth of the stacks. */
    guint budget = limits.samples;
    do {
        pick(&thinning, budget);
        g_array_sort(picked, compare_nodes);
        keep(thinned, profile, split, picked);
        budget /= 2;
    } while (thinned->profile->nodes->len > limits.nodes && budget);
    thinned->estimated = thinning.estimated;
    return thinned;
}

void thin_free(Thinned *thinned)
{
    profile_free(thinned->profile);
    g_free(thinned->node_segments);
    g_free(thinned);
}
