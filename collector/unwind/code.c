#include "code.h"

#include <sys/resource.h>

#define SPARE_DESCRIPTORS 32   /* For reading logs. */
#define DESCRIPTORS_A_MODULE 2 /* With its debug file. */
#define FILES_MAX (1 << (64 - CODE_FILE_SHIFT))

struct code {
    GMutex lock;
    struct code_file **files; /* By number, from 1. It never moves, so reading needs no lock. */
    guint file_count;
    gint64 modules_left;
    GHashTable *files_by_version;
    GArray *function_starts; /* guint64, by number */
    GHashTable *function_numbers;
};

/* libdw keeps each module open, and a build may run thousands of programs. */
static gint64 allow_many_modules(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    return ((gint64)MIN(limit.rlim_cur, G_MAXINT) - SPARE_DESCRIPTORS) / DESCRIPTORS_A_MODULE;
}

/* A file as it was when some program mapped it. */
struct version {
    const char *path;
    gint64 size, changed_ns; /* The second is 0 if there is a build id. */
    guint64 build_id_size;
    guint8 build_id[LOG_BUILD_ID_MAX];
};

static guint hash_version(gconstpointer key)
{
    const struct version *version = key;
    return g_str_hash(version->path) ^ (guint)(version->size ^ version->changed_ns) ^
           version->build_id[0];
}

static gboolean versions_equal(gconstpointer left, gconstpointer right)
{
    const struct version *a = left, *b = right;
    return a->size == b->size && a->changed_ns == b->changed_ns &&
           a->build_id_size == b->build_id_size &&
           memcmp(a->build_id, b->build_id, a->build_id_size) == 0 && g_str_equal(a->path, b->path);
}

Code *code_new(void)
{
    Code *code = g_new0(Code, 1);
    g_mutex_init(&code->lock);
    code->files = g_new0(struct code_file *, FILES_MAX);
    code->modules_left = allow_many_modules();
    code->files_by_version = g_hash_table_new_full(hash_version, versions_equal, g_free, NULL);
    code->function_starts =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint64)), FIRST_REAL_FUNCTION);
    code->function_numbers = g_hash_table_new(NULL, NULL);
    return code;
}

void code_free(Code *code)
{
    for (guint number = 1; number <= code->file_count; number++) {
        module_free(code->files[number]->module);
        g_free(code->files[number]->path);
        g_free(code->files[number]);
    }
    g_free(code->files);
    g_hash_table_unref(code->files_by_version);
    g_array_unref(code->function_starts);
    g_hash_table_unref(code->function_numbers);
    g_mutex_clear(&code->lock);
    g_free(code);
}

/* A build id survives copying, but also patchelf, which moves things and so changes the size. */
static gboolean is_same_version(const struct module_identity *now, const struct log_mapping *then,
                                gboolean is_file)
{
    if (is_file && now->size != then->file_size)
        return FALSE;
    if (!then->build_id_size)
        return is_file && now->changed_ns == then->changed_ns;
    return now->build_id_size == then->build_id_size &&
           memcmp(now->build_id, then->build_id, now->build_id_size) == 0;
}

static Module *open_if_unchanged(const struct log_mapping *mapping, const char *path)
{
    gboolean is_file = g_path_is_absolute(path);
    g_autoptr(Module) module = NULL;
    if (is_file && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        module = module_open(path, NULL);
    else if (g_str_equal(path, LOG_VDSO_PATH))
        module = module_open_vdso(NULL);
    if (!module || !is_same_version(module_identity(module), mapping, is_file))
        return NULL;
    return g_steal_pointer(&module);
}

static const struct code_file *find_file(Code *code, const struct log_mapping *mapping,
                                         const char *path)
{
    struct version version = {path, mapping->file_size,
                              mapping->build_id_size ? 0 : mapping->changed_ns,
                              mapping->build_id_size};
    memcpy(version.build_id, mapping->build_id, mapping->build_id_size);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&code->lock);
    struct code_file *file = g_hash_table_lookup(code->files_by_version, &version);
    if (file || code->file_count + 1 == FILES_MAX)
        return file;

    file = g_new(struct code_file, 1);
    file->base = (guint64)++code->file_count << CODE_FILE_SHIFT;
    version.path = file->path = g_strdup(path);
    file->module = code->modules_left > 0 ? open_if_unchanged(mapping, path) : NULL;
    code->modules_left -= file->module != NULL;
    g_atomic_pointer_set(&code->files[code->file_count], file);
    g_hash_table_insert(code->files_by_version, g_memdup2(&version, sizeof version), file);
    return file;
}

guint64 code_add_mapping(Code *code, const struct log_mapping *mapping, const char *path)
{
    const struct code_file *file = find_file(code, mapping, path);
    if (!file)
        return 0;
    guint64 address = 1; /* Any will do without a module, but a return address has one before. */
    if (file->module && !module_code_address(file->module, mapping->file_offset, &address))
        return 0;
    return (address + (mapping->end - mapping->start)) >> CODE_FILE_SHIFT ? 0
                                                                          : file->base + address;
}

const struct code_file *code_file_at(const Code *code, guint64 address)
{
    return g_atomic_pointer_get(&code->files[address >> CODE_FILE_SHIFT]);
}

guint32 code_function_number(Code *code, guint64 start)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&code->lock);
    gpointer key = GSIZE_TO_POINTER(start);
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(code->function_numbers, key));
    if (!number) {
        number = code->function_starts->len;
        g_array_append_val(code->function_starts, start);
        g_hash_table_insert(code->function_numbers, key, GUINT_TO_POINTER(number));
    }
    return number;
}

guint64 code_function_start(Code *code, guint32 number)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&code->lock);
    return g_array_index(code->function_starts, guint64, number);
}
