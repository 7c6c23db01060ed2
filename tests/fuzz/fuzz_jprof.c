/* Each input is read both as a map and as a log, whose addresses get made-up names. */
#include "fuzz.h"

#include "../../collector/import/jprof/symbols.h"
#include "output/profile/jprof.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = fuzz_bytes(data, size);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_array_unref(jprof_map_parse(bytes, warnings));

    g_autoptr(GError) error = NULL;
    g_autoptr(JprofLog) log = jprof_log_parse(bytes, &error);
    g_assert_true(!log != !error);
    if (!log)
        return 0;

    static Module *program;
    if (!program)
        program = module_open("/bin/true", NULL);
    guint64 base = 0;
    jprof_find_base(log, program, &base);
    for (guint32 row = 0; row < log->addresses->len; row++)
        g_hash_table_insert(log->names, GSIZE_TO_POINTER(jprof_address(log, row)),
                            g_strdup_printf("f%u", (guint)(jprof_address(log, row) % 16)));

    struct jprof_request request = {JPROF_QUERY_ALL, .by_thread = log->samples->len < 8};
    request.query.last = size % 3 == 0;
    request.query.depth = (int)(size % 7);
    request.as_text = size % 5 == 0;
    g_assert_true(jprof_write(log, "log", &request, "-", NULL));
    return 0;
}
