/* What real builds cannot show exactly: times, extremes and arbitrary traces. */
#include "analysis/answers.h"
#include "analysis/steps/mentions.h"
#include "analysis/steps/replay.h"
#include "sketch.h"

static gint64 replayed_ms(const Steps *steps, guint32 jobs)
{
    struct replay_options options = {.jobs = jobs, .has_free_cores = TRUE};
    return replay_run(steps, &options).wall_ns / NS_PER_MS;
}

static void test_cargo_starts_a_crate_at_the_metadata(void)
{
    g_autoptr(Trace) trace = sketch_new(2);
    guint32 cargo = sketch_process(trace, TRACE_NO_ROW, "cargo build -j1", 0, 2000);
    sketch_process(trace, cargo, "rustc a/src/lib.rs", 0, 1000);
    sketch_access(trace, ACCESS_WRITE, "/project/liba.rmeta", 300);
    sketch_access(trace, ACCESS_WRITE, "/project/liba.rlib", 990);
    sketch_process(trace, cargo, "rustc b/src/lib.rs", 1000, 2000);
    sketch_access(trace, ACCESS_READ, "/project/liba.rmeta", 1010);
    trace_seal(trace);

    g_autoptr(Answers) answers = answers_find(trace);
    g_assert_cmpstr(steps_at(answers->steps, 0)->name, ==, "liba.rlib");
    g_assert_cmpint(replayed_ms(answers->steps, 2), ==, 1300);
    g_assert_cmpint(answers->critical_path.length_ns, ==, 1300 * NS_PER_MS);
    g_assert_cmpuint(answers->critical_path.steps->len, ==, 2);
}

static void test_waits_for_a_core_are_taken_out(void)
{
    g_autoptr(Trace) trace = sketch_new(1);
    guint32 make = sketch_process(trace, TRACE_NO_ROW, "make -j2", 0, 2000);
    for (int i = 0; i < 2; i++)
        sketch_row(trace, sketch_process(trace, make, "work", 0, 2000))->core_wait_ns = NS_PER_S;
    trace_seal(trace);

    g_autoptr(Steps) steps = steps_find(trace);
    g_assert_cmpint(replayed_ms(steps, 1), ==, 2000);
    g_assert_cmpint(replayed_ms(steps, 2), ==, 1000);
}

static void test_a_shared_counter_is_no_dependency(void)
{
    g_autoptr(Trace) trace = sketch_new(2);
    guint32 ninja = sketch_process(trace, TRACE_NO_ROW, "ninja -j1", 0, 400);
    for (int ms = 0; ms < 400; ms += 100) {
        sketch_process(trace, ninja, "work", ms, ms + 100);
        sketch_access(trace, ACCESS_READ, "/cache/stats", ms + 10);
        sketch_access(trace, ACCESS_WRITE, "/cache/stats", ms + 20);
    }
    trace_seal(trace);

    g_autoptr(Steps) steps = steps_find(trace);
    g_assert_cmpint(replayed_ms(steps, 4), ==, 100);
}

static void test_an_installed_package_is_not_the_project(void)
{
    g_autoptr(Trace) trace = sketch_new(1);
    sketch_process(trace, TRACE_NO_ROW, "cc -c /opt/mine/src/a.c", 0, 100);
    sketch_access(trace, ACCESS_READ, "/opt/mine/vendor/include/own.h", 1);
    sketch_access(trace, ACCESS_READ, "/opt/mine2/include/other.h", 1);
    sketch_access(trace, ACCESS_READ, "/usr/local/cuda/include/cuda.h", 1);
    trace_seal(trace);
    g_autoptr(Answers) answers = answers_find(trace);
    g_assert_cmpuint(answers->headers->len, ==, 3);
    for (guint i = 0; i < answers->headers->len; i++) {
        const struct header *header = &g_array_index(answers->headers, struct header, i);
        g_assert_cmpint(header->is_system, ==,
                        !g_str_has_suffix(trace_file_path(trace, header->file), "own.h"));
    }
}

static void test_a_file_is_mentioned_by_its_whole_name(void)
{
    g_autoptr(Trace) trace = sketch_new(1);
    sketch_process(trace, TRACE_NO_ROW, "sh -c 'gen data.o --map=out/a.map >\"my notes\"'", 0, 1);
    sketch_process(trace, TRACE_NO_ROW, "rm a.o", 1, 2);
    g_autoptr(Mentions) mentions = mentions_new(trace);
    g_assert_true(mentions_file(mentions, 0, "/project/out/a.map"));
    g_assert_true(mentions_file(mentions, 0, "/project/my notes"));
    g_assert_false(mentions_file(mentions, 0, "/project/a.o"));
    g_assert_true(mentions_file(mentions, 1, "/project/a.o"));
    g_assert_false(mentions_file(mentions, 1, "/project/data.o"));
}

static void test_deep_nesting(void)
{
    g_autoptr(Trace) trace = sketch_new(2);
    guint32 row = TRACE_NO_ROW;
    for (int depth = 0; depth < 20000; depth++)
        row = sketch_process(trace, row, "make", depth, 40000 - depth);
    trace_seal(trace);

    g_autoptr(Answers) answers = answers_find(trace);
    g_assert_cmpuint(steps_count(answers->steps), ==, 1);
    g_assert_cmpint(answers->critical_path.length_ns, ==, trace->wall_ns);
}

static Trace *arbitrary_trace(GRand *chance)
{
    static const char *const commands[] = {"make -j3",      "make",    "sh -c x",     "cargo",
                                           "cc -c a.c b.c", "cc1 a.c", "ld -o app",   "configure",
                                           "ninja",         "tee",     "python x.py", "ln a b"};
    Trace *trace = sketch_new(2);
    for (int row = 0, rows = g_rand_int_range(chance, 0, 60); row < rows; row++) {
        int start_ms = row * 40,
            end_ms = start_ms + 40 * g_rand_int_range(chance, 0, row < 5 ? 80 : 6);
        guint32 parent = g_rand_int_range(chance, -1, g_rand_boolean(chance) ? row : MIN(row, 3));
        sketch_process(trace, parent, commands[g_rand_int_range(chance, 0, G_N_ELEMENTS(commands))],
                       start_ms, end_ms);
        sketch_row(trace, row)->flags ^= 1U << g_rand_int_range(chance, 0, 10) & 63;
        char path[] = {'/', (char)g_rand_int_range(chance, 'a', 'f'), '.', 'h', '\0'};
        sketch_access(trace, g_rand_int_range(chance, 0, ACCESS_KINDS), path, end_ms);
    }
    trace_seal(trace);
    return trace;
}

/* The wall time in which any step ran. */
static gint64 time_in_steps_ns(const Steps *steps)
{
    gint64 sum_ns = 0, until_ns = 0;
    for (guint32 index = 0; index < steps_count(steps); index++) {
        const struct step *step = steps_at(steps, index);
        sum_ns += MAX(step->end_ns - MAX(step->start_ns, until_ns), 0);
        until_ns = MAX(until_ns, step->end_ns);
    }
    return sum_ns;
}

/* With no limit on jobs, a replay that left a task waiting for ever would end too soon. */
static void test_arbitrary_traces(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(Trace) trace = arbitrary_trace(chance);
        g_autoptr(Answers) answers = answers_find(trace);
        const struct critical_path *path = &answers->critical_path;
        g_assert_cmpint(path->length_ns, <=, trace->wall_ns);
        g_assert_cmpint(answers->scaling.floor_ns, >=, path->length_ns);
        gint64 shared_ns = 0;
        for (guint32 index = 0; index < steps_count(answers->steps); index++)
            shared_ns += path->timings[index].share_ns;
        g_assert_cmpint(ABS(shared_ns - time_in_steps_ns(answers->steps)), <, 100);
        for (guint i = 0; i < answers->steps->edges->len; i++)
            g_assert_cmpuint(steps_edge(answers->steps, i)->from, <,
                             steps_edge(answers->steps, i)->to);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/steps/cargo-metadata", test_cargo_starts_a_crate_at_the_metadata);
    g_test_add_func("/steps/core-waits", test_waits_for_a_core_are_taken_out);
    g_test_add_func("/steps/shared-counter", test_a_shared_counter_is_no_dependency);
    g_test_add_func("/steps/installed-package", test_an_installed_package_is_not_the_project);
    g_test_add_func("/steps/mentions", test_a_file_is_mentioned_by_its_whole_name);
    g_test_add_func("/steps/deep-nesting", test_deep_nesting);
    g_test_add_func("/steps/arbitrary-traces", test_arbitrary_traces);
    return g_test_run();
}
