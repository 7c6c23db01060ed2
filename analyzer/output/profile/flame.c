#include "flame.h"

#include "analysis/command_line.h"
#include "analysis/profile/names.h"
#include "analysis/profile/thin.h"

/* About 1.5 MB of a page at most. A build of five CPU-minutes fits whole. */
static const struct thin_limits limits = {.samples = 30000, .nodes = 400000, .owners = 100};
#define LONGEST_NAME 400

/* Columns are written as text, since cJSON would allocate for each of their numbers. */
static void append_number(GString *column, gint64 number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, ",%" G_GINT64_FORMAT, number);
    g_string_append(column, column->len > 1 ? digits : digits + 1);
}

static void add_column(cJSON *json, const char *key, GString *column)
{
    cJSON_AddRawToObject(json, key, g_string_append_c(column, ']')->str);
    g_string_free(column, TRUE);
}

static cJSON *name_json(const char *name)
{
    g_autofree char *cut = g_strdup_printf("%.*s…", LONGEST_NAME, name);
    return json_text(strlen(name) > LONGEST_NAME ? cut : name);
}

/* [name, short name or 0 if that is the same, module, kind] */
static cJSON *frame_json(const struct profile_frame *frame)
{
    g_autofree char *plain = frame->kind == FRAME_FUNCTION ? name_short(frame->name) : NULL;
    cJSON *json = cJSON_CreateArray();
    cJSON_AddItemToArray(json, name_json(frame->name));
    cJSON_AddItemToArray(json, plain && !g_str_equal(plain, frame->name) ? name_json(plain)
                                                                         : cJSON_CreateRaw("0"));
    cJSON_AddItemToArray(json, json_text(frame->module ? basename(frame->module) : ""));
    cJSON_AddItemToArray(json, cJSON_CreateNumber(frame->kind));
    return json;
}

/* In preorder most nodes follow their caller, so the distance to it packs well. */
static void add_nodes(cJSON *json, const Profile *profile)
{
    cJSON *frames = cJSON_AddArrayToObject(json, "frames");
    g_autofree guint32 *places = g_new0(guint32, profile->frames->len + 1); /* Rows, plus one. */
    guint32 frame_count = 0;
    GString *distances = g_string_new("["), *node_frames = g_string_new("[");
    for (guint32 row = 0; row < profile->nodes->len; row++) {
        const struct profile_node *node = profile_node(profile, row);
        if (!places[node->frame]) {
            places[node->frame] = ++frame_count;
            cJSON_AddItemToArray(frames, frame_json(profile_frame(profile, node->frame)));
        }
        append_number(distances, node->caller == PROFILE_NO_ROW ? 0 : row - node->caller);
        append_number(node_frames, places[node->frame] - 1);
    }
    add_column(json, "callerDistances", distances);
    add_column(json, "nodeFrames", node_frames);
}

static void add_samples(cJSON *json, const Thinned *thinned)
{
    GString *steps = g_string_new("["), *owners = g_string_new("[");
    GString *segments = g_string_new("["), *weights = g_string_new("[");
    for (guint32 i = 0, previous = 0; i < thinned->profile->samples->len; i++) {
        const struct profile_sample *sample = profile_sample(thinned->profile, i);
        append_number(steps, sample->node - previous);
        append_number(owners, sample->owner == PROFILE_NO_ROW ? -1 : (gint64)sample->owner);
        append_number(segments, thinned->node_segments[sample->node]);
        append_number(weights, sample->weight);
        previous = sample->node;
    }
    add_column(json, "sampleNodeSteps", steps);
    add_column(json, "sampleOwners", owners);
    add_column(json, "sampleSegments", segments);
    add_column(json, "sampleWeights", weights);
}

static cJSON *stacks_json(const Profile *profile, const Thinned *thinned)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "unit", profile->unit == PROFILE_HITS ? "hits" : "microseconds");
    cJSON_AddBoolToObject(json, "estimated", thinned->estimated);
    json_add_amount(json, "samplesInAll", profile->samples->len);
    add_nodes(json, thinned->profile);
    add_samples(json, thinned);
    return json;
}

cJSON *flame_json(const Profile *profile)
{
    struct thin_limits without_owners = {limits.samples, limits.nodes, 0};
    g_autoptr(Thinned) thinned = thin_profile(profile, NULL, without_owners);
    return stacks_json(profile, thinned);
}

static void add_owners(cJSON *json, const Trace *trace, const Thinned *thinned)
{
    json_add_amount(json, "ownersKept", thinned->owners_kept);
    cJSON *labels = cJSON_AddObjectToObject(json, "ownerLabels");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < thinned->profile->samples->len; i++) {
        guint32 owner = profile_sample(thinned->profile, i)->owner;
        if (owner == PROFILE_NO_ROW || !g_hash_table_add(seen, GUINT_TO_POINTER(owner)))
            continue;
        g_autofree char *key = g_strdup_printf("%u", owner);
        g_autofree char *label = command_line_label(trace, trace_process(trace, owner));
        cJSON_AddItemToObject(labels, key, name_json(label));
    }
}

cJSON *flame_report_json(const Answers *answers)
{
    const struct phases *phases = &answers->phases;
    if (!phases->profile->weight)
        return NULL;
    g_autoptr(Thinned) thinned = thin_profile(phases->profile, phases->split, limits);
    cJSON *json = stacks_json(phases->profile, thinned);
    add_owners(json, answers->trace, thinned);
    json_add_text(json, "splitFile", phases->source);
    json_add_amount(json, "sampledWeight", phases->sampled_us);
    cJSON *list = cJSON_AddArrayToObject(json, "phases");
    for (guint rank = 0; rank < phases->ranked->len; rank++) {
        guint segment = phases_ranked(phases, rank);
        cJSON *phase = json_append_object(list);
        json_add_amount(phase, "segment", segment);
        json_add_text(phase, "name", phases_name(phases, segment));
        cJSON_AddBoolToObject(phase, "isRest", !split_segment(phases->split, segment)->label);
    }
    return json;
}
