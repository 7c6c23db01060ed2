#include "pid_index.h"

#include "toolprof/trace.h"

GArray *pid_index_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct pid_use));
}

static int compare_uses(const void *left, const void *right)
{
    const struct pid_use *a = left, *b = right;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void pid_index_sort(GArray *index)
{
    g_array_sort(index, compare_uses);
}

guint32 pid_index_find(const GArray *index, int pid, gint64 time_ns, gint64 slack_ns)
{
    const struct pid_use wanted = {.pid = pid, .start_ns = time_ns};
    guint later = 0;
    for (guint end = index->len; later < end;) {
        guint middle = later + (end - later) / 2;
        if (compare_uses(&g_array_index(index, struct pid_use, middle), &wanted) <= 0)
            later = middle + 1;
        else
            end = middle;
    }

    guint32 row = TRACE_NO_ROW;
    for (guint i = later ? later - 1 : 0; i <= later && i < index->len; i++) {
        const struct pid_use *use = &g_array_index(index, struct pid_use, i);
        gint64 away_ns = MAX(use->start_ns - time_ns, time_ns - use->end_ns);
        if (pid > 0 && use->pid == pid && away_ns <= slack_ns) {
            row = use->row;
            slack_ns = away_ns;
        }
    }
    return row;
}
