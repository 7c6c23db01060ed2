/* Finds which of the processes that had a pid had it at a given time. */
#pragma once
#include <glib.h>

struct pid_use {
    int pid;
    guint32 row;
    gint64 start_ns, end_ns;
};

GArray *pid_index_new(void); /* Append struct pid_use, then sort. */
void pid_index_sort(GArray *index);

/* The row of the use nearest to that time and within `slack_ns` of it, or TRACE_NO_ROW. */
guint32 pid_index_find(const GArray *index, int pid, gint64 time_ns, gint64 slack_ns);
