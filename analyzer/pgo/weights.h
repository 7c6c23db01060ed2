/* Groups of training runs, and the whole numbers by which their counters are multiplied. */
#pragma once
#include <glib.h>

struct group {
    char *name, *folder;
    double share; /* Relative to the other groups. */
};

GArray *groups_new(void); /* Of struct group. */
gboolean groups_add(GArray *groups, const char *name, double share, const char *folder,
                    GError **error);
gboolean groups_add_parsed(GArray *groups, const char *text, GError **error); /* NAME=WEIGHT:DIR */

/* Gives each share a weight of at least 1, in roughly the same proportions. */
void weights_from_shares(const double *shares, guint count, guint64 *weights);
