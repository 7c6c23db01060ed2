/* Recursion must count once. In preorder a subtree is a run of rows, so a node is inside an outer
 * use of the same function exactly when it comes before the end of that use's run. */
#include "functions.h"

/* For each node, the row after its subtree. */
static guint32 *subtree_ends(const Profile *profile)
{
    guint32 *ends = g_new0(guint32, profile->nodes->len + 1);
    for (guint32 node = profile->nodes->len; node--;) {
        guint32 caller = profile_node(profile, node)->caller;
        ends[node] = MAX(ends[node], node + 1);
        if (caller != PROFILE_NO_ROW)
            ends[caller] = MAX(ends[caller], ends[node]);
    }
    return ends;
}

static int compare_totals(gconstpointer a, gconstpointer b)
{
    const struct function_total *left = a, *right = b;
    return (left->total < right->total) - (left->total > right->total);
}

static GArray *total_functions(const Profile *profile, const gint64 *weights, const guint32 *ends)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct function_total));
    g_autofree guint32 *rows = g_new0(guint32, profile->frames->len + 1);
    g_autofree guint32 *counted_until = g_new0(guint32, profile->frames->len + 1);
    for (guint32 node = 0; node < profile->nodes->len; node++) {
        struct function_total fresh = {profile_node(profile, node)->frame};
        if (!counted_until[fresh.frame])
            rows[fresh.frame] = g_array_append_val(functions, fresh)->len - 1;
        if (node >= counted_until[fresh.frame]) {
            g_array_index(functions, struct function_total, rows[fresh.frame]).total +=
                weights[node];
            counted_until[fresh.frame] = ends[node];
        }
    }
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct profile_sample *sample = profile_sample(profile, i);
        guint32 row = rows[profile_node(profile, sample->node)->frame];
        g_array_index(functions, struct function_total, row).self += sample->weight;
    }
    g_array_sort(functions, compare_totals); /* Stable, which keeps callers first. */
    return functions;
}

static GArray *total_calls(const Profile *profile, const gint64 *weights, const guint32 *ends,
                           const FunctionTotals *totals)
{
    g_autofree guint32 *rows = g_new0(guint32, profile->frames->len + 1);
    for (guint32 row = 0; row < totals->functions->len; row++)
        rows[function_total(totals, row)->frame] = row;

    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call_total));
    g_autoptr(GArray) counted_until = g_array_new(FALSE, TRUE, sizeof(guint32));
    g_autoptr(GHashTable) places = profile_pair_table_new(); /* -> row of `calls`, plus one */
    for (guint32 node = 0; node < profile->nodes->len; node++) {
        const struct profile_node *callee = profile_node(profile, node);
        if (callee->caller == PROFILE_NO_ROW)
            continue;
        struct call_total fresh = {rows[profile_node(profile, callee->caller)->frame],
                                   rows[callee->frame]};
        gpointer pair = profile_pair(fresh.caller, fresh.callee);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, pair));
        if (!place) {
            place = g_array_append_val(calls, fresh)->len;
            g_array_set_size(counted_until, place);
            g_hash_table_insert(places, pair, GUINT_TO_POINTER(place));
        }
        struct call_total *call = &g_array_index(calls, struct call_total, place - 1);
        guint32 *until = &g_array_index(counted_until, guint32, place - 1);
        call->repeated += weights[node];
        if (node >= *until) {
            call->total += weights[node];
            *until = ends[node];
        }
    }
    return calls;
}

FunctionTotals *functions_total(const Profile *profile)
{
    g_autofree gint64 *weights = profile_total_weights(profile);
    g_autofree guint32 *ends = subtree_ends(profile);
    FunctionTotals *totals = g_new0(FunctionTotals, 1);
    totals->functions = total_functions(profile, weights, ends);
    totals->calls = total_calls(profile, weights, ends, totals);
    return totals;
}

static int compare_self(gconstpointer a, gconstpointer b, gpointer totals)
{
    gint64 left = function_total(totals, *(const guint *)a)->self;
    gint64 right = function_total(totals, *(const guint *)b)->self;
    return (left < right) - (left > right);
}

GArray *functions_by_self(const FunctionTotals *totals)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint row = 0; row < totals->functions->len; row++)
        if (function_total(totals, row)->self)
            g_array_append_val(rows, row);
    g_array_sort_with_data(rows, compare_self, (gpointer)totals);
    return rows;
}

void functions_free(FunctionTotals *totals)
{
    g_array_unref(totals->functions);
    g_array_unref(totals->calls);
    g_free(totals);
}
