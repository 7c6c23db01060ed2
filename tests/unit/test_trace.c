#include "sketch.h"

#include "output/processes.h"

static Trace *small_build(void)
{
    Trace *trace = sketch_new(2);
    guint32 make = sketch_process(trace, TRACE_NO_ROW, "make -j2", 0, 100);
    sketch_process(trace, make, "cc -c 'a b.c' '' \xff", 10, 90);
    sketch_access(trace, ACCESS_READ, "/project/a b.c", 11);
    sketch_access(trace, ACCESS_WRITE, "/project/a b.o", 89);
    trace_seal(trace);
    return trace;
}

static char *exported(const Trace *trace)
{
    GString *out = g_string_new(NULL);
    processes_export(trace, out);
    return g_string_free(out, FALSE);
}

static void test_round_trip(void)
{
    g_autoptr(Trace) trace = small_build();
    g_autoptr(GBytes) bytes = trace_encode(trace);
    g_autoptr(Trace) loaded = trace_decode(bytes, NULL);
    g_autofree char *before = exported(trace);
    g_autofree char *after = exported(loaded);
    g_assert_cmpstr(before, ==, after);
    g_assert_cmpstr(trace_argument(loaded, trace_process(loaded, 1), 4), ==, "\xff");
}

static void test_every_cut_is_an_error(void)
{
    g_autoptr(Trace) trace = small_build();
    g_autoptr(GBytes) bytes = trace_encode(trace);
    for (gsize size = 1; size < g_bytes_get_size(bytes); size++) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(bytes, 0, size);
        g_autoptr(GError) error = NULL;
        g_assert_null(trace_decode(cut, &error));
        g_assert_nonnull(strstr(error->message, "cut short"));
    }
}

static void test_dangling_reference_is_refused(void)
{
    g_autoptr(Trace) trace = small_build();
    sketch_row(trace, 1)->accesses.count++;
    g_autoptr(GBytes) bytes = trace_encode(trace);
    g_autoptr(GError) error = NULL;
    g_assert_null(trace_decode(bytes, &error));
    g_assert_cmpstr(error->message, ==,
                    "the trace is damaged: bad accesses.first in row 1 of its processes");
}

static void test_absurd_values_still_load(void)
{
    g_autoptr(Trace) trace = small_build();
    sketch_row(trace, 1)->end_ns = sketch_row(trace, 1)->user_ns = G_MAXINT64 / 2;
    trace_seal(trace);
    g_autoptr(GBytes) bytes = trace_encode(trace);
    g_autoptr(Trace) loaded = trace_decode(bytes, NULL);
    g_assert_cmpint(trace_process(loaded, 1)->user_ns, ==, TRACE_UNKNOWN);
}

static void test_seal_puts_parents_first(void)
{
    g_autoptr(Trace) trace = sketch_new(1);
    sketch_process(trace, 1, "child", 4, 9);
    sketch_process(trace, TRACE_NO_ROW, "parent", 5, 10);
    trace_seal(trace);
    g_assert_cmpstr(trace_string(trace, trace_process(trace, 0)->name), ==, "parent");
    g_assert_cmpuint(trace_process(trace, 0)->first_child, ==, 1);
    g_assert_cmpint(trace_process(trace, 1)->start_ns, ==, 0);
    g_assert_cmpint(trace->wall_ns, ==, 5 * NS_PER_MS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trace/round-trip", test_round_trip);
    g_test_add_func("/trace/every-cut-is-an-error", test_every_cut_is_an_error);
    g_test_add_func("/trace/dangling-reference", test_dangling_reference_is_refused);
    g_test_add_func("/trace/seal-puts-parents-first", test_seal_puts_parents_first);
    g_test_add_func("/trace/absurd-values", test_absurd_values_still_load);
    return g_test_run();
}
