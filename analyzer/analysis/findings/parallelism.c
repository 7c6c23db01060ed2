#include "rules.h"

#include "analysis/moments.h"

#include <math.h>

#define MANY_CORES 16
#define FEWEST_PHASE_STEPS 3
#define LATE_CANDIDATES 4
/* What each doubling of the jobs beyond the cores is assumed to lose to switches and caches. */
#define CROWDING_LOSS 0.03

static gboolean is_in_serial_pool(const struct inquiry *inquiry, const struct step *step)
{
    guint32 pool = plan_task(inquiry->plan, step->task)->pool;
    return pool != NO_POOL && plan_pool(inquiry->plan, pool)->jobs == 1;
}

void rule_serial_build(struct inquiry *inquiry)
{
    if (inquiry->plan->main_pool == NO_POOL || inquiry->cores < 2)
        return;
    const struct pool *pool = plan_pool(inquiry->plan, inquiry->plan->main_pool);
    if (pool->jobs != 1)
        return;
    const struct task *task = plan_task(inquiry->plan, pool->task);
    const char *name = tool_name_of(inquiry->trace, trace_process(inquiry->trace, task->row));
    struct replay_options options = {.jobs = inquiry->cores, .cores = inquiry->cores};
    gint64 saving_ns = inquiry->replayed_ns - replay_run(inquiry->steps, &options).wall_ns;
    struct finding *finding =
        finding_add(inquiry, saving_ns, "with a job for each core",
                    "%s ran one job at a time on %u cores.", name, inquiry->cores);
    finding->fix = g_strdup_printf(
        "Run %s -%c%u%s.", name, g_str_equal(name, "xargs") ? 'P' : 'j', inquiry->cores,
        inquiry->system == BY_CMAKE ? ", or cmake --build . --parallel" : "");
    finding->start_ns = task->start_ns;
    finding->end_ns = task->end_ns;
}

/* Steps that each ran by themselves, one after another. */
struct stretch {
    guint32 first, count;
    gint64 work_ns, longest_ns, configure_ns;
};

static void report_configure(struct inquiry *inquiry, const struct stretch *stretch,
                             gint64 saving_ns)
{
    gint64 configure_ns = 0;
    gboolean is_cmake = FALSE, is_autoconf = inquiry->system == BY_AUTOTOOLS;
    for (guint32 index = stretch->first; index < stretch->first + stretch->count; index++) {
        const struct step *step = steps_at(inquiry->steps, index);
        if (step->kind == STEP_CONFIGURE)
            configure_ns += step_duration_ns(step) - step->core_wait_ns;
        is_autoconf |=
            tool_is(inquiry->trace, trace_process(inquiry->trace, step->row), "configure") ||
            command_line_mentions(inquiry->trace, trace_process(inquiry->trace, step->row),
                                  "conftest");
        is_cmake |= command_line_mentions(inquiry->trace, trace_process(inquiry->trace, step->row),
                                          "cmTC_") ||
                    tool_is(inquiry->trace, trace_process(inquiry->trace, step->tool_row), "cmake");
    }
    struct replay_options wide = {.jobs = MANY_CORES, .cores = MANY_CORES, .has_free_cores = TRUE};
    struct finding *finding = finding_add(
        inquiry, saving_ns, "if it used every core",
        "Configuring is serial for %s: %s of this build, and about %s of one on %d cores.",
        units_duration(stretch->configure_ns).text,
        units_percent(stretch->configure_ns, inquiry->trace->wall_ns).text,
        units_percent(configure_ns, MAX(replay_run(inquiry->steps, &wide).wall_ns, configure_ns))
            .text,
        MANY_CORES);
    finding->fix = g_strdup(
        is_cmake      ? "Keep the build folder, or preload the results of its checks with cmake -C."
        : is_autoconf ? "Keep the results of its checks: ./configure --config-cache."
                      : "Keep the build folder between builds.");
}

static void report_stretch(struct inquiry *inquiry, const struct stretch *stretch)
{
    gboolean is_configure = stretch->configure_ns * 2 > stretch->work_ns;
    if (stretch->work_ns * 10 < inquiry->trace->wall_ns ||
        (!is_configure &&
         (stretch->count < FEWEST_PHASE_STEPS || stretch->longest_ns * 5 > stretch->work_ns * 3)))
        return;
    gint64 spread_ns = stretch->work_ns / inquiry->cores;
    if (is_configure) {
        report_configure(inquiry, stretch, stretch->work_ns - spread_ns);
    } else {
        const struct step *first = steps_at(inquiry->steps, stretch->first);
        gboolean is_script =
            plan_task(inquiry->plan, plan_task(inquiry->plan, first->task)->parent)->kind ==
            TASK_SCRIPT;
        finding_add(inquiry, stretch->work_ns - MAX(spread_ns, stretch->longest_ns),
                    "if these steps ran side by side",
                    "%u steps ran one at a time for %s with cores idle, starting with %s.",
                    stretch->count, units_duration(stretch->work_ns).text, first->name)
            ->fix = g_strdup(
            is_script
                ? "Start the commands that do not need each other with xargs -P, or from make -j."
            : inquiry->system == BY_CARGO
                ? "Shorten this chain of crates, or drop dependencies in it."
            : inquiry->system == BY_NINJA || inquiry->system == BY_MESON
                ? "Look for a pool of depth 1, and for dependencies that are not needed."
                : "Look for .NOTPARALLEL, and for prerequisites that are not needed.");
    }
    struct finding *finding = inquiry->found->pdata[inquiry->found->len - 1];
    for (guint32 i = 0; i < stretch->count; i++)
        finding_add_step(inquiry, finding, stretch->first + i);
}

/* Archiving and linking what was just made is how every build ends. */
static gboolean gathers_stretch(const Steps *steps, const struct step *step,
                                const struct stretch *stretch)
{
    for (guint32 i = 0; i < step->edges.count; i++) {
        const struct step_edge *edge = steps_edge(steps, step->edges.first + i);
        if (edge->kind == EDGE_FILE && edge->from >= stretch->first)
            return step->kind == STEP_LINK || step->kind == STEP_ARCHIVE;
    }
    return FALSE;
}

void rule_serial_phase(struct inquiry *inquiry)
{
    struct stretch stretch = {0};
    for (guint32 index = 0; inquiry->cores > 1 && index < steps_count(inquiry->steps); index++) {
        const struct step *step = steps_at(inquiry->steps, index);
        gint64 duration_ns = step_duration_ns(step);
        /* Configure leaves things in the background, which do not make it parallel. */
        gboolean is_alone =
            step->kind == STEP_CONFIGURE ||
            inquiry->answers->critical_path.timings[index].share_ns * 10 >= duration_ns * 9;
        gboolean counts = is_alone && step->cpu_ns * 2 <= duration_ns * 3 &&
                          (step->kind == STEP_CONFIGURE || !is_in_serial_pool(inquiry, step));
        if (!counts || gathers_stretch(inquiry->steps, step, &stretch)) {
            report_stretch(inquiry, &stretch);
            stretch = (struct stretch){index + 1};
            continue;
        }
        gint64 share_ns = inquiry->answers->critical_path.timings[index].share_ns;
        stretch.count++;
        stretch.work_ns += share_ns;
        stretch.longest_ns = MAX(stretch.longest_ns, share_ns);
        stretch.configure_ns += step->kind == STEP_CONFIGURE ? share_ns : 0;
    }
    report_stretch(inquiry, &stretch);
}

/* Other rules have better advice for these. */
static gboolean has_own_rule(const struct inquiry *inquiry, const struct step *step)
{
    const struct trace_process *tool = trace_process(inquiry->trace, step->tool_row);
    g_autoptr(GPtrArray) sources = command_line_sources(inquiry->trace, tool);
    return step->kind == STEP_CONFIGURE || step->kind == STEP_LINK ||
           (step->kind == STEP_COMPILE && sources->len > 1 && tool->first_child != TRACE_NO_ROW);
}

void rule_long_pole(struct inquiry *inquiry)
{
    const struct critical_path *path = &inquiry->answers->critical_path;
    for (guint i = 0; steps_count(inquiry->steps) > 1 && i < path->steps->len; i++) {
        guint32 index = g_array_index(path->steps, guint32, i);
        const struct step *step = steps_at(inquiry->steps, index);
        gint64 duration_ns = step_duration_ns(step);
        if (duration_ns * 2 <= path->length_ns || has_own_rule(inquiry, step) || inquiry->cores < 2)
            continue;
        /* It sets the floor only if the rest could be done beside it. */
        if (replay_run(inquiry->steps, &(struct replay_options){0}).work_ns / inquiry->width >
            path->length_ns)
            return;
        g_autofree gint64 *cuts_ns = inquiry_new_cuts(inquiry);
        cuts_ns[index] = duration_ns - duration_ns / inquiry->width;
        struct finding *finding = finding_add(
            inquiry, inquiry_saving_by_splits(inquiry, cuts_ns), "if it were split among the jobs",
            "%s takes %s, %s of the critical path: more cores cannot help.", step->name,
            units_duration(duration_ns).text, units_percent(duration_ns, path->length_ns).text);
        finding->fix =
            g_strdup(inquiry->system == BY_CARGO ? "Split this crate into several."
                     : step->kind == STEP_COMPILE
                         ? "Split this source into several, or optimize it less."
                         : "Split this step into several, or keep its output between builds.");
        finding_add_step(inquiry, finding, index);
    }
}

/* A step that reads nothing of the build's may well wait for a stamp file, and rightly. */
static gboolean may_start_sooner(const struct inquiry *inquiry, const struct step *step)
{
    if (step->kind == STEP_COMPILE)
        return TRUE;
    for (guint32 i = 0; i < step->edges.count; i++)
        if (steps_edge(inquiry->steps, step->edges.first + i)->kind == EDGE_WAIT)
            return FALSE;
    return TRUE;
}

void rule_late_start(struct inquiry *inquiry)
{
    const struct step_timing *timings = inquiry->answers->critical_path.timings;
    g_autoptr(GArray) candidates = moments_new(); /* Those whose chains end last come first. */
    for (guint32 index = 0; index < steps_count(inquiry->steps); index++) {
        const struct step *step = steps_at(inquiry->steps, index);
        if ((step->start_ns - timings[index].ready_ns) * 10 >= inquiry->trace->wall_ns &&
            step_duration_ns(step) * 50 >= inquiry->trace->wall_ns &&
            may_start_sooner(inquiry, step))
            moments_push(candidates, -(step->start_ns + timings[index].chain_ns), 0, index);
    }
    guint32 best = NO_STEP;
    gint64 best_ns = inquiry->trace->wall_ns / 20; /* Any order loses a little to the best one. */
    for (int i = 0; i < LATE_CANDIDATES && candidates->len; i++) {
        guint32 index = moments_pop(candidates).id;
        struct replay_options options = {.cores = inquiry->cores,
                                         .urgent_task = steps_at(inquiry->steps, index)->task};
        gint64 saving_ns = inquiry->replayed_ns - replay_run(inquiry->steps, &options).wall_ns;
        if (saving_ns > best_ns) {
            best = index;
            best_ns = saving_ns;
        }
    }
    if (best == NO_STEP)
        return;
    const struct step *step = steps_at(inquiry->steps, best);
    struct finding *finding =
        finding_add(inquiry, best_ns, "if it started when its inputs were there",
                    "%s takes %s, but started %s after its inputs were there.", step->name,
                    units_duration(step_duration_ns(step)).text,
                    units_duration(step->start_ns - timings[best].ready_ns).text);
    finding->fix =
        g_strdup(inquiry->system == BY_CARGO ? "Split this crate, so that less is left for the end."
                 : inquiry->system == BY_MAKE || inquiry->system == BY_AUTOTOOLS
                     ? "List it first among the prerequisites, and drop order-only ones that it "
                       "does not need."
                     : "Declare it first, and drop dependencies that it does not need.");
    finding_add_step(inquiry, finding, best);
    finding->start_ns = timings[best].ready_ns;
}

void rule_oversubscribed(struct inquiry *inquiry)
{
    /* Ninja's default of two more jobs than cores is no fault. */
    guint32 cores = inquiry->cores, crowd = MAX(2 * cores, cores + 3), running = 0, most = 0;
    double demand = 0, lost_ns = 0; /* Demand is in cores: steps that sleep make none. */
    gint64 before_ns = 0, crowded_ns = 0;
    for (guint i = 0; inquiry->answers->totals.cores > 0 && i < inquiry->plan->sweep->len; i++) {
        const struct moment *moment = moments_at(inquiry->plan->sweep, i);
        const struct task *task = plan_task(inquiry->plan, moment->id);
        if (task->kind != TASK_STEP)
            continue;
        if (running >= crowd && demand > 1.5 * cores) {
            crowded_ns += moment->time_ns - before_ns;
            lost_ns += (double)(moment->time_ns - before_ns) * CROWDING_LOSS * log2(demand / cores);
            most = MAX(most, running);
        }
        before_ns = moment->time_ns;
        const struct step *step = steps_at(inquiry->steps, task->first_step);
        int sign = moment->kind == MOMENT_START ? 1 : -1;
        running += sign;
        demand += sign * (double)(step->cpu_ns + step->core_wait_ns) /
                  (double)MAX(step_duration_ns(step), 1);
    }
    finding_add(inquiry, (gint64)lost_ns, "if each doubling of jobs beyond the cores loses 3%",
                "Up to %u steps competed for %u core%s for %s.", most, cores, cores == 1 ? "" : "s",
                units_duration(crowded_ns).text)
        ->fix = g_strdup_printf("Run %u jobs (-j%u), which also needs less memory.", cores, cores);
}
