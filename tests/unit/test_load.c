#include "analysis/load.h"
#include "sketch.h"

static void add_busy(Trace *trace, int start_ms, int end_ms, int cpu_ms)
{
    guint32 row = sketch_process(trace, TRACE_NO_ROW, "cc", start_ms, end_ms);
    sketch_row(trace, row)->user_ns = cpu_ms * NS_PER_MS;
}

static void test_cpu_time_is_spread_over_each_run(void)
{
    g_autoptr(Trace) trace = sketch_new(4);
    add_busy(trace, 0, 400, 400);
    add_busy(trace, 50, 250, 100); /* Half of two slices, and all of the one between. */
    add_busy(trace, 310, 320, 20); /* Two threads, within one slice. */
    add_busy(trace, 400, 400, 10); /* No time at all, at the very end. */
    trace_seal(trace);

    const double expected[] = {1.25, 1.5, 1.25, 1.3};
    g_autofree double *cores = load_busy_cores(trace, G_N_ELEMENTS(expected));
    for (gsize slice = 0; slice < G_N_ELEMENTS(expected); slice++)
        g_assert_cmpfloat_with_epsilon(cores[slice], expected[slice], 1e-9);
}

static void test_an_empty_trace_is_idle(void)
{
    g_autoptr(Trace) trace = sketch_new(4);
    trace_seal(trace);
    g_autofree double *cores = load_busy_cores(trace, 1);
    g_assert_cmpfloat(cores[0], ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/load/spread", test_cpu_time_is_spread_over_each_run);
    g_test_add_func("/load/empty", test_an_empty_trace_is_idle);
    return g_test_run();
}
