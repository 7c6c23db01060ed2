/* The built-in phases are the split files of analyzer/splits, joined in the order of their names.
 */
#include "phases.h"

#include "stacks.h"

#include <gio/gio.h>

#define FOLDER "/toolprof/splits/"

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static SplitFile *built_in_file(void)
{
    g_auto(GStrv) names = g_resources_enumerate_children(FOLDER, 0, NULL);
    qsort((void *)names, g_strv_length(names), sizeof *names, compare_names);
    GString *joined = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strconcat(FOLDER, *name, NULL);
        g_autoptr(GBytes) text = g_resources_lookup_data(path, 0, NULL);
        g_string_append(joined, g_bytes_get_data(text, NULL));
    }
    g_autoptr(GBytes) text = g_string_free_to_bytes(joined);
    return split_file_parse(text, "built-in phases", NULL);
}

static int compare_segments(gconstpointer a, gconstpointer b, gpointer split)
{
    const struct segment *left = split_segment(split, *(const guint *)a);
    const struct segment *right = split_segment(split, *(const guint *)b);
    if (!left->label || !right->label)
        return !left->label - !right->label;
    return (left->weight < right->weight) - (left->weight > right->weight);
}

static void divide(struct phases *phases, const SplitFile *file)
{
    g_clear_pointer(&phases->split, split_free);
    phases->split = split_profile(phases->profile, file, SPLIT_TOOLPROF);
    g_array_set_size(phases->ranked, 0);
    for (guint i = 0; i < phases->split->segments->len; i++)
        if (split_segment(phases->split, i)->weight)
            g_array_append_val(phases->ranked, i);
    g_array_sort_with_data(phases->ranked, compare_segments, phases->split);
}

void phases_find(const Trace *trace, struct phases *phases)
{
    *phases = (struct phases){stacks_of_build(trace)};
    phases->ranked = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(SplitFile) file = built_in_file();
    divide(phases, file);
    for (guint i = 0; i < phases->profile->samples->len; i++) {
        const struct profile_sample *sample = profile_sample(phases->profile, i);
        if (trace_process(trace, sample->owner)->samples.count)
            phases->sampled_us += sample->weight;
    }
}

void phases_use(struct phases *phases, const SplitFile *file)
{
    g_free(phases->source);
    phases->source = g_strdup(file->path);
    divide(phases, file);
}

void phases_clear(struct phases *phases)
{
    split_free(phases->split);
    profile_free(phases->profile);
    g_array_unref(phases->ranked);
    g_free(phases->source);
}

const char *phases_name(const struct phases *phases, guint segment)
{
    const char *label = split_segment(phases->split, segment)->label;
    return label ? label : "other";
}
