/* A profile by function: the weight of each, and of each call from one to another. */
#pragma once
#include "toolprof/profile.h"

struct function_total {
    guint32 frame;
    gint64 self;  /* Of the stacks that end in it. */
    gint64 total; /* Of the stacks that contain it, however often. */
};

struct call_total {
    guint32 caller, callee; /* Rows of `functions`. */
    gint64 total;           /* Of the stacks that contain the call, however often. */
    gint64 repeated;        /* The same, counted each time; recursion takes it past the whole. */
};

typedef struct function_totals {
    GArray *functions; /* struct function_total: largest total first, callers before callees. */
    GArray *calls;     /* struct call_total, in no particular order. */
} FunctionTotals;

FunctionTotals *functions_total(const Profile *profile);
void functions_free(FunctionTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionTotals, functions_free)

/* The rows (guint) of the functions that have weight of their own, the most first. */
GArray *functions_by_self(const FunctionTotals *totals);

static inline const struct function_total *function_total(const FunctionTotals *totals, guint row)
{
    return &g_array_index(totals->functions, struct function_total, row);
}

static inline const struct call_total *call_total(const FunctionTotals *totals, guint row)
{
    return &g_array_index(totals->calls, struct call_total, row);
}
