#include "sketch.h"

#include "analysis/diff/diff.h"

struct job {
    const char *output;
    int cpu_ms, waiting_ms, core_wait_ms;
};

/* One make that runs the jobs, which end with one that has no output, in turn. */
static Trace *build_of(const struct job *jobs)
{
    Trace *trace = sketch_new(1);
    guint32 make = sketch_process(trace, TRACE_NO_ROW, "make", 0, 0);
    int now_ms = 1;
    for (const struct job *job = jobs; job->output; job++) {
        g_autofree char *command = g_strconcat("tool -o ", job->output, NULL);
        int end_ms = now_ms + job->cpu_ms + job->waiting_ms + job->core_wait_ms;
        struct trace_process *row =
            sketch_row(trace, sketch_process(trace, make, command, now_ms, end_ms));
        row->user_ns = job->cpu_ms * NS_PER_MS;
        row->core_wait_ns = job->core_wait_ms * NS_PER_MS;
        sketch_access(trace, ACCESS_WRITE, job->output, end_ms);
        now_ms = end_ms + 1;
    }
    sketch_row(trace, make)->end_ns = now_ms * NS_PER_MS;
    trace_seal(trace);
    return trace;
}

static void assert_changes(const struct job *old_jobs, const struct job *new_jobs,
                           const char *expected)
{
    g_autoptr(Trace) before = build_of(old_jobs);
    g_autoptr(Trace) after = build_of(new_jobs);
    g_autoptr(Diff) diff = diff_find(before, after);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < diff->changes->len; i++) {
        const struct diff_change *change = &g_array_index(diff->changes, struct diff_change, i);
        g_string_append_printf(found, "%s %s %+d;", basename(change->name),
                               diff_cause_name(change->cause), (int)(change->delta_ns / NS_PER_MS));
    }
    g_assert_cmpstr(found->str, ==, expected);
}

#define JOBS(...) ((const struct job[]){__VA_ARGS__, {0}})

static void test_cpu_and_waiting_largest_first(void)
{
    assert_changes(JOBS({"/p/a", 1000}, {"/p/b", 1000}, {"/p/c", 3000}),
                   JOBS({"/p/a", 1500}, {"/p/b", 1000, 700}, {"/p/c", 1000}),
                   "c cpu -2000;b waiting +700;a cpu +500;");
}

static void test_small_differences_are_noise(void)
{
    assert_changes(JOBS({"/p/long", 10000}, {"/p/short", 10}),
                   JOBS({"/p/long", 11000, 500}, {"/p/short", 60}), "");
}

static void test_waiting_for_a_core_is_no_change_of_a_step(void)
{
    assert_changes(JOBS({"/p/a", 1000}), JOBS({"/p/a", 1000, 0, 5000}), "");
}

static void test_scatter_raises_the_bar(void)
{
    struct job before[13] = {0}, after[13] = {0};
    char outputs[12][8];
    for (int i = 0; i < 12; i++) {
        g_snprintf(outputs[i], sizeof outputs[i], "/p/%c", 'a' + i);
        before[i] = (struct job){outputs[i], 1000};
        after[i] = (struct job){outputs[i], i ? 700 + 60 * i : 9000};
    }
    assert_changes(before, after, "a cpu +8000;");
}

static void test_files_of_one_name_in_a_moved_folder(void)
{
    assert_changes(JOBS({"/old/x/main.o", 1000}, {"/old/y/main.o", 5000}),
                   JOBS({"/a/new/y/main.o", 5000}, {"/a/new/x/main.o", 1000}), "");
}

static void test_hashes_in_names(void)
{
    assert_changes(JOBS({"/p/liba-0123456789abcdef.rlib", 1000}),
                   JOBS({"/p/liba-fedcba9876543210.rlib", 1000}), "");
}

static Trace *two_compiles_in_a_step(int first_ms)
{
    Trace *trace = sketch_new(1);
    guint32 make = sketch_process(trace, TRACE_NO_ROW, "make", 0, 1002);
    guint32 wrapper = sketch_process(trace, make, "libtool cc -c a.c -o a.lo", 1, 1001);
    sketch_access(trace, ACCESS_WRITE, "/project/a.lo", 1001);
    guint32 first = sketch_process(trace, wrapper, "cc -c a.c -fPIC -o pic/a.o", 1, first_ms);
    sketch_row(trace, first)->user_ns = first_ms * NS_PER_MS;
    guint32 second = sketch_process(trace, wrapper, "cc -c a.c -o a.o", first_ms, 1000);
    sketch_row(trace, second)->user_ns = (1000 - first_ms) * NS_PER_MS;
    trace_seal(trace);
    return trace;
}

static void test_which_tool_took_longest_is_no_change(void)
{
    g_autoptr(Trace) before = two_compiles_in_a_step(490);
    g_autoptr(Trace) after = two_compiles_in_a_step(510);
    g_autoptr(Diff) diff = diff_find(before, after);
    g_assert_cmpuint(diff->changes->len, ==, 0);
}

static void test_limit_is_exclusive(void)
{
    g_autoptr(Trace) before = build_of(JOBS({"/p/a", 1000}));
    g_autoptr(Trace) after = build_of(JOBS({"/p/a", 1100, 9000}));
    g_autoptr(Diff) diff = diff_find(before, after);
    g_assert_false(diff_cpu_grew_over(diff, 10));
    g_assert_true(diff_cpu_grew_over(diff, 9.9));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/diff/cpu-and-waiting", test_cpu_and_waiting_largest_first);
    g_test_add_func("/diff/noise", test_small_differences_are_noise);
    g_test_add_func("/diff/core-wait", test_waiting_for_a_core_is_no_change_of_a_step);
    g_test_add_func("/diff/scatter", test_scatter_raises_the_bar);
    g_test_add_func("/diff/moved-folder", test_files_of_one_name_in_a_moved_folder);
    g_test_add_func("/diff/hashes", test_hashes_in_names);
    g_test_add_func("/diff/longest-tool", test_which_tool_took_longest_is_no_change);
    g_test_add_func("/diff/limit", test_limit_is_exclusive);
    return g_test_run();
}
