/* Each input is read both as a map and as a log. The log's addresses are named from the program and
 * the library that the seeds were recorded from. */
#include "fuzz.h"

#include "../../collector/import/jprof/symbols.h"
#include "output/profile/jprof.h"
#include "toolprof/file.h"

#define FOLDER FIXTURES "/jprof"

static GArray *libraries;
static Module *position_independent;

static void prepare(void)
{
    g_autoptr(GBytes) map = file_read(FOLDER "/jprof-map", NULL);
    libraries = jprof_map_parse(map, NULL);
    for (guint i = 0; i < libraries->len; i++) {
        char *path = g_array_index(libraries, struct jprof_library, i).path;
        if (path[0] == '/')
            path[0] = '_'; /* Opening this machine's C library would take nearly all the time. */
    }
    position_independent = module_open("/bin/true", NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!libraries)
        prepare();
    g_autoptr(GBytes) bytes = fuzz_bytes(data, size);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_array_unref(jprof_map_parse(bytes, warnings));

    g_autoptr(GError) error = NULL;
    g_autoptr(JprofLog) log = jprof_log_parse(bytes, &error);
    g_assert_true(!log != !error);
    if (!log)
        return 0;

    guint64 base = 0;
    jprof_find_base(log, position_independent, &base);
    g_assert_true(jprof_name_addresses(log, FOLDER "/app", libraries, FOLDER, NULL));

    struct jprof_request request = {JPROF_QUERY_ALL, .by_thread = log->samples->len < 8};
    request.query.last = size % 3 == 0;
    request.query.depth = (int)(size % 7);
    request.as_text = size % 5 == 0;
    g_assert_true(jprof_write(log, "log", &request, "-", NULL));
    return 0;
}
