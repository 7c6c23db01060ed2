/* Job slots: who hands them out, and how many there were. */
#include "stages.h"

struct slot_count slots_start_count(const struct plan *plan)
{
    return (struct slot_count){g_new0(guint32, plan->tasks->len),
                               g_new0(guint32, plan->pools->len + 1)};
}

void slots_count(struct slot_count *count, const struct plan *plan, const struct moment *moment)
{
    guint32 index = plan_task(plan, moment->id)->parent;
    const struct task *parent = plan_task(plan, index);
    gboolean starts = moment->kind == MOMENT_START;
    guint32 others = starts ? count->running[index]++ : --count->running[index];
    if (others && parent->kind == TASK_SCHEDULER && parent->pool != NO_POOL)
        count->extra[parent->pool] += starts ? 1 : -1;
}

void slots_end_count(struct slot_count *count)
{
    g_free(count->running);
    g_free(count->extra);
}

/* A program of no known name that keeps several children running, and starts more as they end, is
 * a scheduler. A shell is not: its script says when each one starts. */
static void find_unknown_schedulers(struct plan *plan)
{
    struct slot_count count = slots_start_count(plan);
    g_autofree guint8 *has_ended = g_new0(guint8, plan->tasks->len);
    g_autofree guint32 *refills = g_new0(guint32, plan->tasks->len);
    for (guint i = 0; i < plan->sweep->len; i++) {
        const struct moment *moment = moments_at(plan->sweep, i);
        guint32 parent = plan_task(plan, moment->id)->parent;
        if (moment->kind == MOMENT_START)
            refills[parent] += has_ended[parent] && count.running[parent];
        has_ended[parent] = moment->kind != MOMENT_START;
        slots_count(&count, plan, moment);
    }
    slots_end_count(&count);
    for (guint32 index = 1; index < plan->tasks->len; index++) {
        struct task *task = plan_task(plan, index);
        enum tool_kind tool = plan->tool_kinds[task->row];
        if (task->kind == TASK_SCRIPT && refills[index] > 1 &&
            (tool == TOOL_OTHER || tool == TOOL_SCRIPT))
            task->kind = TASK_SCHEDULER;
    }
}

static void join_pool(Steps *steps, guint32 index)
{
    struct plan *plan = steps->plan;
    struct task *task = plan_task(plan, index);
    task->pool = plan_task(plan, task->parent)->pool;
    if (task->kind != TASK_SCHEDULER)
        return;
    const struct trace_process *process = trace_process(steps->trace, task->row);
    gboolean inherits = FALSE;
    guint32 jobs = jobs_declared(steps->trace, process, &inherits);
    gboolean restarts = (process->flags & PROCESS_CONTINUES) &&
                        plan_task(plan, task->parent)->kind == TASK_SCHEDULER;
    if (task->pool == NO_POOL) {
        struct pool pool = {index, jobs};
        task->pool = g_array_append_val(plan->pools, pool)->len - 1;
    } else if (!inherits && jobs == 1 && !restarts) {
        task->kind = TASK_SCRIPT; /* It stays serial, whatever its parent is told. */
    } else if (!inherits) {
        plan_pool(plan, task->pool)->jobs = MAX(plan_pool(plan, task->pool)->jobs, jobs);
    }
}

/* Also counts jobs that the arguments do not show, such as those of MAKEFLAGS. Returns the most
 * steps that ran at once. */
static guint32 count_slots_seen(struct plan *plan)
{
    struct slot_count count = slots_start_count(plan);
    guint32 running = 0, most_running = 1;
    for (guint i = 0; i < plan->sweep->len; i++) {
        const struct moment *moment = moments_at(plan->sweep, i);
        const struct task *task = plan_task(plan, moment->id);
        slots_count(&count, plan, moment);
        if (task->kind == TASK_STEP)
            running += moment->kind == MOMENT_START ? 1 : -1;
        most_running = MAX(most_running, running);
        if (task->pool != NO_POOL) {
            struct pool *pool = plan_pool(plan, task->pool);
            pool->jobs = MAX(pool->jobs, count.extra[task->pool] + 1);
        }
    }
    slots_end_count(&count);
    return most_running;
}

void slots_find(Steps *steps)
{
    struct plan *plan = steps->plan;
    find_unknown_schedulers(plan);
    for (guint32 index = 1; index < plan->tasks->len; index++)
        join_pool(steps, index);
    steps->jobs = count_slots_seen(plan);

    gint64 longest_ns = -1;
    for (guint32 index = 0; index < plan->pools->len; index++) {
        const struct task *task = plan_task(plan, plan_pool(plan, index)->task);
        if (task->end_ns - task->start_ns > longest_ns) {
            longest_ns = task->end_ns - task->start_ns;
            plan->main_pool = index;
        }
    }
    if (plan->main_pool != NO_POOL && plan_pool(plan, plan->main_pool)->jobs != UNLIMITED_JOBS)
        steps->jobs = plan_pool(plan, plan->main_pool)->jobs;
}
