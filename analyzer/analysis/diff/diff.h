/* What changed between two builds, step by step, and why. */
#pragma once
#include "analysis/gaps.h"
#include "analysis/steps/steps.h"
#include "analysis/totals.h"

enum side {
    BEFORE,
    AFTER,
    SIDES,
};

enum diff_cause {
    CAUSE_ADDED,
    CAUSE_REMOVED,
    CAUSE_FLAGS,
    CAUSE_INPUTS,
    CAUSE_CPU,
    CAUSE_WAITING,
    CAUSES,
};

struct diff_build {
    Steps *steps;
    struct totals totals;
    gint64 core_wait_ns; /* Summed over its steps. */
};

struct diff_change {
    const char *name;
    enum diff_cause cause;
    const struct step *steps[SIDES]; /* NULL on the side that does not have it. */
    gint64 delta_ns;                 /* Of diff_cost_ns(). */
    /* The words and paths that only that side has, in its order. */
    GPtrArray *flags[SIDES], *inputs[SIDES];
    char *detail; /* Those in a few words, such as "-O1 → -O2"; or empty. */
};

/* The changes that have one cause and one detail. */
struct diff_reason {
    enum diff_cause cause;
    const char *detail;
    guint32 count;
    gint64 delta_ns;
};

typedef struct diff {
    struct diff_build builds[SIDES];
    GArray *changes;    /* struct diff_change, largest first in either direction */
    GArray *reasons;    /* struct diff_reason, likewise */
    guint32 unchanged;  /* Steps that both have and that differ by no more than noise. */
    gint64 rest_cpu_ns; /* The part of the change in CPU time that is in none of `changes`. */
    GPtrArray *notes;   /* Why the two may not compare well; sentences without a full stop. */
} Diff;

/* Borrows the traces. */
Diff *diff_find(const Trace *before, const Trace *after);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

gboolean diff_cpu_grew_over(const Diff *diff, double percent);

const char *diff_cause_name(enum diff_cause cause); /* "flags" */

/* The time that a step neither ran nor was ready to: sleeps, disks, networks and locks. */
static inline gint64 diff_waiting_ns(const struct step *step)
{
    return step ? MAX(step_duration_ns(step) - step->core_wait_ns - step->cpu_ns, 0) : 0;
}

/* Unlike its duration, this does not depend on what else wanted the cores. NULL costs nothing. */
static inline gint64 diff_cost_ns(const struct step *step)
{
    return step ? step->cpu_ns + diff_waiting_ns(step) : 0;
}
