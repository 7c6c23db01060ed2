/* A log has no header. Each sample is: u64 milliseconds, u64 depth, u32 flags, i32 thread, and
 * then `depth` addresses of 8 bytes, all little-endian. */
#include "symbols.h"

#include "toolprof/error.h"
#include "toolprof/file.h"

#define STARTS_SECTION 1

struct sample_head {
    guint64 time_ms, depth;
    guint32 flags;
    gint32 thread;
};

void jprof_log_free(JprofLog *log)
{
    g_array_unref(log->samples);
    g_array_unref(log->addresses);
    g_hash_table_unref(log->names);
    g_ptr_array_unref(log->warnings);
    g_ptr_array_unref(log->diagnostics);
    g_free(log);
}

static JprofLog *log_new(void)
{
    JprofLog *log = g_new0(JprofLog, 1);
    log->samples = g_array_new(FALSE, FALSE, sizeof(struct jprof_sample));
    log->addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
    log->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    log->warnings = g_ptr_array_new_with_free_func(g_free);
    log->diagnostics = g_ptr_array_new_with_free_func(g_free);
    return log;
}

/* Returns how many bytes were whole samples. `head` is left as that of the first that was not. */
static gsize parse_samples(JprofLog *log, const char *data, gsize size, struct sample_head *head)
{
    gsize offset = 0;
    guint32 section = 0;
    for (; size - offset >= sizeof *head; offset += sizeof *head + head->depth * sizeof(guint64)) {
        memcpy(head, data + offset, sizeof *head);
        if (head->depth > MIN(JPROF_MAX_DEPTH, (size - offset - sizeof *head) / sizeof(guint64)))
            break;
        /* A circular log may begin in the middle of a section. */
        section += (head->flags & STARTS_SECTION) && log->samples->len;
        struct jprof_sample sample = {section, head->thread, log->addresses->len, head->depth};
        g_array_append_val(log->samples, sample);
        g_array_append_vals(log->addresses, data + offset + sizeof *head, head->depth);
    }
    return offset;
}

JprofLog *jprof_log_parse(GBytes *bytes, GError **error)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > G_MAXUINT32) {
        error_fail(error, "over 4 GiB, which is too large for a jprof log");
        return NULL;
    }
    g_autoptr(JprofLog) log = log_new();
    struct sample_head head = {0};
    gsize whole = parse_samples(log, data, size, &head);
    gboolean damaged = head.depth > JPROF_MAX_DEPTH;
    if (damaged && !whole) {
        error_fail(error, "not a jprof log of a 64-bit program");
        return NULL;
    }
    if (whole < size)
        g_ptr_array_add(log->warnings,
                        g_strdup_printf("%s at byte %zu; the last %zu bytes were left out",
                                        damaged ? "the log is damaged" : "a sample is truncated",
                                        whole, size - whole));
    return g_steal_pointer(&log);
}

/* A child process adds its pid to both file names. The map is in the current folder by custom. */
static char *find_map(const char *log_path)
{
    g_autofree char *folder = g_path_get_dirname(log_path);
    const char *pid = strrchr(log_path, '-');
    if (!pid || !g_ascii_string_to_unsigned(pid + 1, 10, 1, G_MAXINT32, NULL, NULL))
        pid = "";
    const char *suffixes[] = {pid, ""};
    const char *folders[] = {".", folder};
    for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        for (gsize j = 0; j < G_N_ELEMENTS(folders); j++) {
            g_autofree char *path = g_strconcat(folders[j], "/jprof-map", suffixes[i], NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

JprofLog *jprof_log_read(const char *path, const char *program, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, error);
    if (!bytes)
        return NULL;
    g_autoptr(JprofLog) log = jprof_log_parse(bytes, error);
    if (!log) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }

    g_autofree char *map_path = find_map(path);
    g_autoptr(GBytes) map = map_path ? file_read(map_path, error) : g_bytes_new(NULL, 0);
    if (!map)
        return NULL;
    if (!map_path)
        g_ptr_array_add(log->warnings,
                        g_strdup("there is no jprof-map here or beside the log, so functions in "
                                 "libraries have no names"));
    g_autoptr(GArray) libraries = jprof_map_parse(map, log->warnings);
    g_autofree char *folder = g_path_get_dirname(map_path ? map_path : path);
    if (!jprof_name_addresses(log, program, libraries, folder, error))
        return NULL;
    return g_steal_pointer(&log);
}
