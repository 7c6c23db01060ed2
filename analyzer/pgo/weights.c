#include "weights.h"

#include "toolprof/error.h"

#include <math.h>

/* Weights are fifteenths of the whole, so that counters stay far from overflowing. */
#define USUAL_SCALE 15
#define LEAST_SHARE 0.001
#define LARGEST_SHARE 1000

static void clear_group(void *element)
{
    struct group *group = element;
    g_free(group->name);
    g_free(group->folder);
}

GArray *groups_new(void)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_array_set_clear_func(groups, clear_group);
    return groups;
}

gboolean groups_add(GArray *groups, const char *name, double share, const char *folder,
                    GError **error)
{
    for (guint i = 0; i < groups->len; i++)
        if (g_str_equal(g_array_index(groups, struct group, i).name, name))
            return error_usage(error, "the group %s is given twice", name);
    struct group group = {g_strdup(name), g_strdup(folder), share};
    g_array_append_val(groups, group);
    return TRUE;
}

gboolean groups_add_parsed(GArray *groups, const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    char *colon = NULL;
    double share = equals ? g_ascii_strtod(equals + 1, &colon) : 0;
    if (!equals || equals == text || *colon != ':' || !colon[1])
        return error_usage(error, "--group takes NAME=WEIGHT:DIR, as in startup=0.2:runs, not %s",
                           text);
    if (!(share >= LEAST_SHARE && share <= LARGEST_SHARE))
        return error_usage(error, "--group %s: the weight must be from %g to %d", text, LEAST_SHARE,
                           LARGEST_SHARE);
    g_autofree char *name = g_strndup(text, equals - text);
    return groups_add(groups, name, share, colon + 1, error);
}

static guint64 greatest_common_divisor(guint64 a, guint64 b)
{
    while (b) {
        guint64 rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The arithmetic is WebKit's, to the bit: profiles made by either tool must be the same. */
void weights_from_shares(const double *shares, guint count, guint64 *weights)
{
    double sum = 0, least = INFINITY, largest = 0;
    for (guint i = 0; i < count; i++) {
        sum += shares[i];
        least = MIN(least, shares[i]);
        largest = MAX(largest, shares[i]);
    }
    /* Where a fifteenth is too coarse for the least share, that share becomes the unit. */
    gboolean is_too_coarse = least / sum * USUAL_SCALE < 1;
    guint64 divisor = (guint64)(largest * USUAL_SCALE);
    for (guint i = 0; i < count; i++) {
        weights[i] =
            (guint64)(is_too_coarse ? round(shares[i] / least) : shares[i] / sum * USUAL_SCALE);
        divisor = greatest_common_divisor(divisor, weights[i]);
    }
    for (guint i = 0; i < count; i++)
        weights[i] /= MAX(divisor, 1);
}
