/* From the compilers' timings to costs over a build, on numbers that can be checked by hand. */
#include "sketch.h"

#include "../../collector/import/compiler/family.h"
#include "../../collector/import/compiler/import.h"
#include "../../collector/import/compiler/spans.h"
#include "../../collector/import/compiler/tally.h"
#include "analysis/answers.h"
#include "toolprof/file.h"

static const struct trace_process half_waiting = {.end_ns = 120 * NS_PER_MS,
                                                  .user_ns = 60 * NS_PER_MS};

static Unit *parse(const char *json, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(json, strlen(json));
    return unit_parse(bytes, error);
}

static Unit *load(const char *name)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "fixtures", "compiler_traces", "timings", name, NULL);
    g_autoptr(GBytes) bytes = file_read(path, NULL);
    g_assert_nonnull(bytes);
    Unit *unit = unit_parse(bytes, NULL);
    g_assert_nonnull(unit);
    return unit;
}

/* A build of `compiles` runs of cc1plus that all gave the same timings. */
static Trace *build_of(const Unit *unit, int compiles, guint settings)
{
    Trace *trace = sketch_new(1);
    g_autoptr(Tally) tally = tally_new();
    for (int i = 0; i < compiles; i++) {
        struct trace_process *process = sketch_row(
            trace, sketch_process(trace, TRACE_NO_ROW, "cc1plus", i * 100, i * 100 + 100));
        process->flags |= PROCESS_HAS_COSTS;
        process->user_ns = 100 * NS_PER_MS;
        tally_add(tally, unit,
                  &(struct unit_origin){process->start_ns, process->pid, "/project", i % settings});
    }
    tally_store(tally, trace);
    trace_seal(trace);
    return trace;
}

static void assert_costs(const Trace *trace, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint32 row = 0; row < trace->costs->len; row++) {
        const struct trace_cost *cost = trace_cost(trace, row);
        g_string_append_printf(text, "%s: self %g, total %g\n",
                               cost->name ? trace_string(trace, cost->name) : "the rest",
                               (double)cost->self_ns / NS_PER_MS,
                               (double)cost->total_ns / NS_PER_MS);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

#define FRONT_END_COSTS                                                                            \
    "/project/outer.h: self 20, total 70\n"                                                        \
    "/usr/include/inner.h: self 40, total 50\n"                                                    \
    "std::vector: self 10, total 10\n"                                                             \
    "f(int): self 14, total 14\n"

static void test_gcc(void)
{
    g_autoptr(Unit) unit = load("gcc.json");
    unit_fit_to_cpu(unit, &half_waiting); /* Its times are CPU times already. */
    g_autoptr(Trace) trace = build_of(unit, 2, 1);
    assert_costs(trace, FRONT_END_COSTS "rtl-ira: self 12, total 12\n");
    g_assert_cmpint(trace_cost(trace, 1)->count, ==, 4);
    g_assert_cmpint(trace_cost(trace, 1)->units, ==, 2);
}

static void test_clang(void)
{
    g_autoptr(Unit) unit = load("clang.json");
    g_autoptr(Trace) trace = build_of(unit, 2, 1);
    assert_costs(trace, FRONT_END_COSTS "Greedy Register Allocator: self 8, total 8\n"
                                        "InstCombinePass: self 4, total 4\n"
                                        "the rest: self 8, total 8\n");
}

static void test_waiting_for_a_core_is_no_cost(void)
{
    g_autoptr(Unit) unit = load("clang.json");
    unit_fit_to_cpu(unit, &half_waiting);
    g_autoptr(Trace) trace = build_of(unit, 2, 1);
    g_assert_cmpint(trace_cost(trace, 0)->total_ns, ==, 35 * NS_PER_MS);
}

static void test_longest_spans_are_kept(void)
{
    g_autoptr(Unit) unit = load("gcc.json");
    g_autoptr(Trace) trace = sketch_new(1);
    trace->epoch_ns = NS_PER_S - 5 * NS_PER_MS;
    struct trace_process *process =
        sketch_row(trace, sketch_process(trace, TRACE_NO_ROW, "cc1", 0, 100));
    spans_attach(trace, process, unit, 3);

    g_autoptr(GString) text = g_string_new(NULL);
    for (guint32 i = 0; i < process->spans.count; i++) {
        const struct trace_span *span = trace_span(trace, process->spans.first + i);
        g_string_append_printf(text, "%s %d-%d; ", trace_string(trace, span->name),
                               (int)(span->start_ns / NS_PER_MS), (int)(span->end_ns / NS_PER_MS));
    }
    g_assert_cmpstr(text->str, ==, "outer.h 6-41; inner.h 7-32; f(int) 75-82; ");
}

static void test_families(void)
{
    static const char *const cases[][2] = {
        {"std::vector<int>::emplace_back<int &>", "std::vector::emplace_back"},
        {"A<(1 > 2), '>', auto (*)() -> int>::B", "A::B"},
        {"std::operator<<<char>", "std::operator<<"},
        {"std::operator<<int>", "std::operator<"},
        {"A<int>::operator<<", "A::operator<<"},
        {"A<int>::operator->", "A::operator->"},
        {"A<int>::operator()<int>", "A::operator()"},
        {"A<int>::operator+=<int>", "A::operator+="},
        {"A<int>::operator B<int>", "A::operator (conversion)"},
        {"A<int>::operator new[]", "A::operator new[]"},
        {"operators<int>", "operators"},
        {"(anonymous namespace)::f(int)::(lambda at a.cc:1:2)::operator()<int>",
         "(anonymous namespace)::f::(anonymous class)::operator()"},
        {"Open<int", "Open"},
    };
    g_autoptr(GString) family = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        family_of_instance(cases[i][0], family);
        g_assert_cmpstr(family->str, ==, cases[i][1]);
    }
}

static void test_bad_timings_are_refused(void)
{
#define PLUGIN_TRACE(nodes)                                                                        \
    "{\"toolprof_gcc_trace\":1,\"length_ns\":1,\"names\":[\"a\"],\"spans\":[],\"nodes\":[" nodes   \
    "]}"
    static const char *const cases[][2] = {
        {"", "cut short"},
        {"{\"traceEvents\":[{", "cut short"},
        {"[1]", "not a compiler's time trace"},
        {"{\"toolprof_gcc_trace\":2}", "another version"},
        {"{\"toolprof_gcc_trace\":1}", "missing"},
        {PLUGIN_TRACE("[\"header\",1,0,1,1]"), "malformed"},
        {PLUGIN_TRACE("[\"header\",0,1,1,1]"), "malformed"},
        {PLUGIN_TRACE("[\"header\",0,0,1,1e300]"), "malformed"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse(cases[i][0], &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_deep_recursion_counts_once(void)
{
    g_autoptr(GString) json = g_string_new("{\"traceEvents\":[{}");
    const int depth = 100000;
    for (int i = 0; i < depth; i++)
        g_string_append_printf(json,
                               ",{\"ph\":\"X\",\"ts\":%d,\"dur\":%d,\"name\":\"InstantiateClass\","
                               "\"args\":{\"detail\":\"Deep<%d>\"}}",
                               i, 2 * (depth - i), i);
    g_autoptr(Unit) unit = parse(g_string_append(json, "]}")->str, NULL);
    g_autoptr(Trace) trace = build_of(unit, 1, 1);
    assert_costs(trace, "Deep: self 200, total 200\n");
    g_assert_cmpint(trace_cost(trace, 0)->count, ==, depth);
}

static void test_merged_traces_are_united(void)
{
    g_autoptr(Unit) unit = load("gcc.json");
    g_autoptr(Trace) trace = build_of(unit, 1, 1);
    g_autoptr(Trace) other = build_of(unit, 1, 1);
    trace_merge(trace, other);
    compiler_traces_unite(trace);
    assert_costs(trace, FRONT_END_COSTS "rtl-ira: self 12, total 12\n");
    g_assert_cmpint(trace->inclusions->len, ==, 2);
    g_assert_cmpint(trace_inclusion(trace, 1)->count, ==, 4);
}

/* The names of the headers to precompile and the saving in milliseconds. */
static void assert_precompile(const Trace *trace, const char *expected)
{
    g_autoptr(Answers) answers = answers_find(trace);
    const struct costs costs = answers->costs;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < costs.precompile.headers->len; i++) {
        guint32 row = g_array_index(costs.precompile.headers, guint32, i);
        g_string_append_printf(text, "%s ",
                               basename(trace_string(trace, trace_cost(trace, row)->name)));
    }
    g_string_append_printf(text, "%.0f", (double)costs.precompile.saving_ns / NS_PER_MS);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_what_to_precompile(void)
{
    g_autoptr(Unit) unit = parse(
        "{\"toolprof_gcc_trace\":1,\"length_ns\":1,\"spans\":[],\"names\":[\"all.h\","
        "\"/usr/include/big\",\"/usr/include/bits/core.h\",\"other.h\",\"list.def\",\"twice.h\"],"
        "\"nodes\":[[\"header\",0,0,1,4e6],[\"header\",1,1,1,0],[\"header\",2,2,1,36e6],"
        "[\"header\",3,0,1,20e6],[\"header\",4,0,1,9e6],[\"header\",5,0,2,9e6]]}",
        NULL);
    /* Ten times 60 ms, less a tenth and 4 ms to load them and three times 60 ms to make the header.
     */
    g_autoptr(Trace) trace = build_of(unit, 10, 1);
    assert_precompile(trace, "all.h other.h 320");
    sketch_access(trace, ACCESS_WRITE, "/project/all.h", 0);
    assert_precompile(trace, "big other.h 296");

    g_autoptr(Trace) few_compiles = build_of(unit, 2, 1);
    assert_precompile(few_compiles, "0");
    g_autoptr(Trace) many_settings = build_of(unit, 10, 5);
    assert_precompile(many_settings, "0");
}

static void test_heavy_header_is_found(void)
{
    g_autoptr(Unit) unit = load("gcc.json");
    g_autoptr(Trace) trace = build_of(unit, 40, 1);
    for (guint32 row = 0; row < trace->processes->len; row++)
        sketch_row(trace, row)->flags &= ~PROCESS_HAS_FILES;
    g_autoptr(Answers) answers = answers_find(trace);
    guint found = 0;
    for (guint i = 0; i < answers->findings->len; i++) {
        const struct finding *finding = answers->findings->pdata[i];
        if (!g_str_equal(finding->id, "heavy-header"))
            continue;
        found++;
        g_assert_cmpstr(finding->message, ==,
                        "Parsing outer.h (40 compiles) takes 1.4 s of CPU time; precompiling would "
                        "save 995 ms of it.");
        /* One compile runs at a time, so as much wall time is saved. */
        g_assert_cmpfloat_with_epsilon((double)finding->saving_ns / NS_PER_MS, 995, 1);
        g_assert_cmpint(finding->steps->len, ==, 40);
    }
    g_assert_cmpint(found, ==, 1);
}

static void test_leading_headers_do_not_overlap(void)
{
    g_autoptr(Unit) unit = load("gcc.json");
    g_autoptr(Trace) trace = build_of(unit, 2, 1);
    g_autoptr(Answers) answers = answers_find(trace);
    const struct costs costs = answers->costs;
    g_assert_cmpint(costs.ranked[COST_HEADER]->len, ==, 2);
    g_assert_cmpint(costs.leading_headers->len, ==, 1);
    g_assert_cmpint(costs.self_ns[COST_HEADER], ==, 60 * NS_PER_MS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/costs/gcc", test_gcc);
    g_test_add_func("/costs/clang", test_clang);
    g_test_add_func("/costs/waiting-for-a-core-is-no-cost", test_waiting_for_a_core_is_no_cost);
    g_test_add_func("/costs/longest-spans-are-kept", test_longest_spans_are_kept);
    g_test_add_func("/costs/families", test_families);
    g_test_add_func("/costs/bad-timings-are-refused", test_bad_timings_are_refused);
    g_test_add_func("/costs/deep-recursion-counts-once", test_deep_recursion_counts_once);
    g_test_add_func("/costs/merged-traces-are-united", test_merged_traces_are_united);
    g_test_add_func("/costs/what-to-precompile", test_what_to_precompile);
    g_test_add_func("/costs/leading-headers-do-not-overlap", test_leading_headers_do_not_overlap);
    g_test_add_func("/costs/heavy-header-is-found", test_heavy_header_is_found);
    return g_test_run();
}
