/* Nodes are added in any order in which callers come first. arrange() then puts
 * those that samples use in preorder, for a finished builder and for a subset alike. */
#include "toolprof/profile.h"

G_STATIC_ASSERT(sizeof(gpointer) == sizeof(guint64));

struct profile_builder {
    Profile draft;
    GHashTable *frame_rows; /* Kind, name and module, as text -> row */
    GHashTable *node_rows;  /* Caller and frame -> row */
};

static guint hash_pair(gconstpointer pair)
{
    return (guint)(GPOINTER_TO_SIZE(pair) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

GHashTable *profile_pair_table_new(void)
{
    return g_hash_table_new(hash_pair, NULL);
}

static void clear_tables(Profile *profile)
{
    g_array_unref(profile->frames);
    g_array_unref(profile->nodes);
    g_array_unref(profile->samples);
}

void profile_free(Profile *profile)
{
    clear_tables(profile);
    g_free(profile);
}

static int compare_samples(gconstpointer a, gconstpointer b)
{
    const struct profile_sample *left = a, *right = b;
    if (left->node != right->node)
        return left->node < right->node ? -1 : 1;
    return (left->owner > right->owner) - (left->owner < right->owner);
}

static void sort_and_merge(GArray *samples)
{
    g_array_sort(samples, compare_samples);
    struct profile_sample *rows = (struct profile_sample *)samples->data;
    guint kept = 0;
    for (guint i = 0; i < samples->len; i++) {
        if (kept && compare_samples(&rows[kept - 1], &rows[i]) == 0)
            rows[kept - 1].weight += rows[i].weight;
        else
            rows[kept++] = rows[i];
    }
    g_array_set_size(samples, kept);
}

/* For each node, how many nodes that samples use lie in its subtree. */
static guint32 *count_used(const Profile *whole, const GArray *samples)
{
    guint32 *sizes = g_new0(guint32, whole->nodes->len + 1);
    for (guint i = 0; i < samples->len; i++)
        sizes[g_array_index(samples, struct profile_sample, i).node] = 1;
    for (guint32 node = whole->nodes->len; node--;) {
        guint32 caller = profile_node(whole, node)->caller;
        if (sizes[node] && caller != PROFILE_NO_ROW)
            sizes[caller] = MAX(sizes[caller], 1) + sizes[node];
    }
    return sizes;
}

/* Fills `nodes` and returns the new row of each used node of `whole`. */
static guint32 *arrange(const Profile *whole, const GArray *samples, GArray *nodes)
{
    /* Once a node is placed, its size gives way to the row where its next callee goes. */
    g_autofree guint32 *room = count_used(whole, samples);
    guint32 *rows = g_new0(guint32, whole->nodes->len + 1);
    guint32 used = 0;
    for (guint32 old = 0; old < whole->nodes->len; old++) {
        if (!room[old])
            continue;
        struct profile_node node = *profile_node(whole, old);
        guint32 *next = node.caller == PROFILE_NO_ROW ? &used : &room[node.caller];
        rows[old] = *next;
        *next += room[old];
        room[old] = rows[old] + 1;
        if (node.caller == PROFILE_NO_ROW)
            g_array_set_size(nodes, used);
        else
            node.caller = rows[node.caller];
        g_array_index(nodes, struct profile_node, rows[old]) = node;
    }
    return rows;
}

Profile *profile_subset(const Profile *whole, const GArray *samples)
{
    Profile *part = g_new0(Profile, 1);
    part->unit = whole->unit;
    part->frames = g_array_ref(whole->frames);
    part->nodes = g_array_new(FALSE, FALSE, sizeof(struct profile_node));
    part->samples = g_array_sized_new(FALSE, FALSE, sizeof(struct profile_sample), samples->len);
    g_autofree guint32 *rows = arrange(whole, samples, part->nodes);
    for (guint i = 0; i < samples->len; i++) {
        struct profile_sample sample = g_array_index(samples, struct profile_sample, i);
        sample.node = rows[sample.node];
        part->weight += sample.weight;
        g_array_append_val(part->samples, sample);
    }
    sort_and_merge(part->samples);
    return part;
}

gint64 *profile_self_weights(const Profile *profile)
{
    gint64 *weights = g_new0(gint64, profile->nodes->len + 1);
    for (guint i = 0; i < profile->samples->len; i++)
        weights[profile_sample(profile, i)->node] += profile_sample(profile, i)->weight;
    return weights;
}

gint64 *profile_total_weights(const Profile *profile)
{
    gint64 *weights = profile_self_weights(profile);
    for (guint32 node = profile->nodes->len; node--;)
        if (profile_node(profile, node)->caller != PROFILE_NO_ROW)
            weights[profile_node(profile, node)->caller] += weights[node];
    return weights;
}

static void clear_frame(gpointer row)
{
    struct profile_frame *frame = row;
    g_free(frame->name);
    g_free(frame->module);
}

ProfileBuilder *profile_builder_new(enum profile_unit unit)
{
    ProfileBuilder *builder = g_new0(ProfileBuilder, 1);
    builder->draft.unit = unit;
    builder->draft.frames = g_array_new(FALSE, FALSE, sizeof(struct profile_frame));
    g_array_set_clear_func(builder->draft.frames, clear_frame);
    builder->draft.nodes = g_array_new(FALSE, FALSE, sizeof(struct profile_node));
    builder->draft.samples = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));
    builder->frame_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    builder->node_rows = profile_pair_table_new();
    return builder;
}

ProfileBuilder *profile_builder_new_like(const Profile *profile)
{
    ProfileBuilder *builder = profile_builder_new(profile->unit);
    g_array_unref(builder->draft.frames);
    builder->draft.frames = g_array_ref(profile->frames);
    return builder;
}

Profile *profile_builder_end(ProfileBuilder *builder)
{
    g_hash_table_unref(builder->frame_rows);
    g_hash_table_unref(builder->node_rows);
    Profile *profile = profile_subset(&builder->draft, builder->draft.samples);
    clear_tables(&builder->draft);
    g_free(builder);
    return profile;
}

guint32 profile_builder_frame(ProfileBuilder *builder, const char *name, const char *module,
                              enum profile_frame_kind kind)
{
    g_autofree char *key =
        g_strdup_printf("%d %zu %s%s", kind, strlen(name), name, module ? module : "");
    gpointer found = NULL;
    if (g_hash_table_lookup_extended(builder->frame_rows, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    struct profile_frame frame = {g_strdup(name), g_strdup(module), kind};
    guint32 row = g_array_append_val(builder->draft.frames, frame)->len - 1;
    g_hash_table_insert(builder->frame_rows, g_steal_pointer(&key), GUINT_TO_POINTER(row));
    return row;
}

guint32 profile_builder_new_node(ProfileBuilder *builder, guint32 caller, guint32 frame)
{
    struct profile_node node = {caller, frame};
    return g_array_append_val(builder->draft.nodes, node)->len - 1;
}

guint32 profile_builder_node(ProfileBuilder *builder, guint32 caller, guint32 frame)
{
    gpointer found = NULL;
    if (g_hash_table_lookup_extended(builder->node_rows, profile_pair(caller, frame), NULL, &found))
        return GPOINTER_TO_UINT(found);
    guint32 row = profile_builder_new_node(builder, caller, frame);
    g_hash_table_insert(builder->node_rows, profile_pair(caller, frame), GUINT_TO_POINTER(row));
    return row;
}

void profile_builder_sample(ProfileBuilder *builder, guint32 node, guint32 owner, gint64 weight)
{
    struct profile_sample sample = {node, owner, weight};
    if (weight > 0)
        g_array_append_val(builder->draft.samples, sample);
}
