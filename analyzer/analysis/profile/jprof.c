#include "jprof.h"

#define LEAST_DEPTH 2
#define SIGNAL_RETURN "__restore_rt"

static char no_stack[] = "[no stack]";

/* A section that the log does not have is no limit. */
static gboolean covers(const JprofLog *log, const struct jprof_query *query,
                       const struct jprof_sample *sample)
{
    gint64 section = sample->section, last = jprof_sample(log, log->samples->len - 1)->section;
    gint64 start = query->last ? last : query->start;
    if (start <= last && section < start)
        return FALSE;
    if (query->end >= 0 && section >= query->end)
        return FALSE;
    return query->thread == JPROF_UNSET || query->thread == sample->thread;
}

static void list_names(const JprofLog *log, const struct jprof_sample *sample, GPtrArray *names)
{
    g_ptr_array_set_size(names, 0);
    for (guint32 depth = sample->depth; depth--;) {
        guint64 address = jprof_address(log, sample->first + depth);
        char *name = g_hash_table_lookup(log->names, GSIZE_TO_POINTER(address));
        if (!depth || !g_str_equal(name, SIGNAL_RETURN))
            g_ptr_array_add(names, name);
    }
    if (!names->len)
        g_ptr_array_add(names, no_stack);
}

static gboolean has_any(const GPtrArray *names, char **wanted)
{
    for (guint i = 0; wanted && i < names->len; i++)
        if (g_strv_contains((const char *const *)wanted, names->pdata[i]))
            return TRUE;
    return FALSE;
}

void jprof_visit(const JprofLog *log, const struct jprof_query *query, JprofVisitor visit,
                 gpointer data)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < log->samples->len; i++) {
        const struct jprof_sample *sample = jprof_sample(log, i);
        if (!covers(log, query, sample))
            continue;
        list_names(log, sample, names);
        if (!has_any(names, query->exclude) && (!query->include || has_any(names, query->include)))
            visit(sample, names, data);
    }
}

guint jprof_depth(const struct jprof_query *query)
{
    return query->depth == JPROF_UNSET ? G_MAXUINT : (guint)MAX(query->depth, LEAST_DEPTH);
}

GArray *jprof_threads(const JprofLog *log, const struct jprof_query *query)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(gint32));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < log->samples->len; i++) {
        const struct jprof_sample *sample = jprof_sample(log, i);
        if (covers(log, query, sample) && g_hash_table_add(seen, GINT_TO_POINTER(sample->thread)))
            g_array_append_vals(threads, &sample->thread, 1);
    }
    return threads;
}

struct gathering {
    ProfileBuilder *builder;
    GHashTable *frames; /* A name of the log, by its place in memory -> frame */
    GHashTable *owners; /* Thread id -> owner */
};

static void add_stack(const struct jprof_sample *sample, const GPtrArray *names, gpointer data)
{
    struct gathering *gathering = data;
    guint32 node = PROFILE_NO_ROW;
    for (guint i = 0; i < names->len; i++) {
        gpointer frame = g_hash_table_lookup(gathering->frames, names->pdata[i]);
        node = profile_builder_node(gathering->builder, node, GPOINTER_TO_UINT(frame));
    }
    gpointer owner = g_hash_table_lookup(gathering->owners, GINT_TO_POINTER(sample->thread));
    profile_builder_sample(gathering->builder, node, GPOINTER_TO_UINT(owner), 1);
}

static void add_frame(gpointer address, gpointer name, gpointer data)
{
    (void)address;
    struct gathering *gathering = data;
    guint32 frame = profile_builder_frame(gathering->builder, name, NULL, FRAME_FUNCTION);
    g_hash_table_insert(gathering->frames, name, GUINT_TO_POINTER(frame));
}

Profile *jprof_profile(const JprofLog *log, const struct jprof_query *query)
{
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    struct gathering gathering = {profile_builder_new(PROFILE_HITS), frames, owners};
    add_frame(NULL, no_stack, &gathering);
    g_hash_table_foreach(log->names, add_frame, &gathering);
    g_autoptr(GArray) threads = jprof_threads(log, query);
    for (guint i = 0; i < threads->len; i++)
        g_hash_table_insert(owners, GINT_TO_POINTER(g_array_index(threads, gint32, i)),
                            GUINT_TO_POINTER(i));
    jprof_visit(log, query, add_stack, &gathering);
    return profile_builder_end(gathering.builder);
}

Profile *jprof_cut(const Profile *profile, guint32 owner, guint depth)
{
    ProfileBuilder *builder = profile_builder_new_like(profile);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct profile_sample *sample = profile_sample(profile, i);
        if (owner != PROFILE_NO_ROW && sample->owner != owner)
            continue;
        g_array_set_size(frames, 0);
        for (guint32 node = sample->node; node != PROFILE_NO_ROW && frames->len < depth;
             node = profile_node(profile, node)->caller)
            g_array_append_vals(frames, &profile_node(profile, node)->frame, 1);
        guint32 copy = PROFILE_NO_ROW;
        for (guint j = frames->len; j--;)
            copy = profile_builder_node(builder, copy, g_array_index(frames, guint32, j));
        profile_builder_sample(builder, copy, PROFILE_NO_ROW, sample->weight);
    }
    return profile_builder_end(builder);
}
