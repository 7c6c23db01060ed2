/* Picks the samples of a jprof log that jprof's options ask for. */
#pragma once
#include "toolprof/jprof.h"
#include "toolprof/profile.h"

#define JPROF_UNSET G_MININT

struct jprof_query {
    char **include, **exclude; /* Whole names. Each may be NULL. */
    int depth;                 /* How many of the innermost frames count. */
    int thread;
    int start, end; /* Sections; `end` is the first that is left out. */
    gboolean last;
};
#define JPROF_QUERY_ALL                                                                            \
    {                                                                                              \
        NULL, NULL, JPROF_UNSET, JPROF_UNSET, JPROF_UNSET, JPROF_UNSET, FALSE                      \
    }

/* Called for each sample that the query picks, in order, with all its names, outermost first. */
typedef void (*JprofVisitor)(const struct jprof_sample *sample, const GPtrArray *names,
                             gpointer data);
void jprof_visit(const JprofLog *log, const struct jprof_query *query, JprofVisitor visit,
                 gpointer data);

/* How many of the innermost frames count. */
guint jprof_depth(const struct jprof_query *query);

/* The ids (gint32) of the threads that the query covers, in order of appearance. */
GArray *jprof_threads(const JprofLog *log, const struct jprof_query *query);

/* The whole stacks of those samples. Each one's owner is a row of jprof_threads(). */
Profile *jprof_profile(const JprofLog *log, const struct jprof_query *query);

/* The innermost frames of one owner's stacks, or of all with PROFILE_NO_ROW. */
Profile *jprof_cut(const Profile *profile, guint32 owner, guint depth);
