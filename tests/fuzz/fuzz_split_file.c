/* Whatever reads as a split file must divide a profile without losing any of it. The profile's
 * frames are the file's own words, so that names of any form are matched and shortened. */
#include "fuzz.h"

#include "analysis/profile/split.h"

#define MOST_FRAMES 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = fuzz_bytes(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(SplitFile) file = split_file_parse(bytes, "splits", &error);
    g_assert_true(!file != !error);
    if (!file)
        return 0;

    ProfileBuilder *builder = profile_builder_new(PROFILE_HITS);
    guint32 node = PROFILE_NO_ROW;
    for (guint i = 0; i < MIN(file->rules->len, MOST_FRAMES); i++) {
        const struct split_rule *rule = split_rule(file, i);
        guint32 frame = profile_builder_frame(builder, i % 2 ? rule->name : rule->label, NULL,
                                              i % 3 ? FRAME_FUNCTION : FRAME_PROGRAM);
        node = profile_builder_node(builder, node, frame);
        profile_builder_sample(builder, node, PROFILE_NO_ROW, 1);
    }
    g_autoptr(Profile) profile = profile_builder_end(builder);
    g_autoptr(Split) split = split_profile(profile, file, size % 2 ? SPLIT_JPROF : SPLIT_TOOLPROF);
    g_ptr_array_unref(split_warnings(split, file));
    gint64 sum = 0;
    for (guint i = 0; i < split->segments->len; i++)
        sum += split_segment(split, i)->weight;
    g_assert_cmpint(sum, ==, profile->weight);
    return 0;
}
