/* Ranks the functions that `llvm-profdata show` lists. Each is a block like this, where only a
 * front-end profile has the count of calls:
 *
 *       main:
 *         Hash: 0x00000000000046d1
 *         Counters: 3
 *         Function count: 1
 *         Block counts: [1000, 334] */
#include "pgo.h"

#include "output/terminal.h"
#include "profile_file.h"
#include "toolprof/demangle.h"
#include "toolprof/error.h"

#define LEAST_COUNTER "10" /* A function is listed if its largest counter reaches this. */
#define CALLS_LABEL "    Function count: "
#define COUNTERS_LABEL "    Block counts: ["
#define COUNT_COLUMNS 15
#define LONGEST_NAME 199
#define NAME_HEAD 99
#define NAME_TAIL 98

struct function {
    char *name;
    guint64 count;
    gboolean counts_calls;
};

static void clear_function(void *element)
{
    g_free(((struct function *)element)->name);
}

/* A local function is named "file.cpp:SYMBOL" or, since LLVM 18, "file.cpp;SYMBOL". */
static char *readable_name(const char *name)
{
    const char *symbol = name + strlen(name);
    while (symbol > name && symbol[-1] != ':' && symbol[-1] != ';')
        symbol--;
    g_autofree char *demangled = demangle_in_full(symbol);
    g_autofree char *whole = g_strdup_printf("%.*s%s", (int)(symbol - name), name, demangled);
    return terminal_escape(whole);
}

static guint64 largest_in_list(const char *list)
{
    guint64 largest = 0;
    for (char *end; g_ascii_isdigit(*list); list = end + strspn(end, ", ")) {
        guint64 counter = g_ascii_strtoull(list, &end, 10);
        largest = MAX(largest, counter);
    }
    return largest;
}

static GArray *parse_listing(char *listing)
{
    GArray *functions = g_array_new(FALSE, TRUE, sizeof(struct function));
    g_array_set_clear_func(functions, clear_function);
    struct function *last = NULL;
    for (char *line; (line = strsep(&listing, "\n"));) {
        if (strspn(line, " ") == 2 && g_str_has_suffix(line, ":")) {
            line[strlen(line) - 1] = '\0';
            g_array_set_size(functions, functions->len + 1);
            last = &g_array_index(functions, struct function, functions->len - 1);
            last->name = readable_name(line + 2);
        } else if (last && g_str_has_prefix(line, CALLS_LABEL)) {
            last->count = g_ascii_strtoull(line + strlen(CALLS_LABEL), NULL, 10);
            last->counts_calls = TRUE;
        } else if (last && !last->counts_calls && g_str_has_prefix(line, COUNTERS_LABEL)) {
            last->count = largest_in_list(line + strlen(COUNTERS_LABEL));
        }
    }
    return functions;
}

static int compare_descending(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(b->name, a->name);
}

static void print_function(const struct function *function, FILE *out)
{
    g_autofree char *count = g_strdup_printf("%" G_GUINT64_FORMAT, function->count);
    if (strlen(count) > COUNT_COLUMNS)
        fprintf(out, "%.*s… ", COUNT_COLUMNS - 1, count);
    else
        fprintf(out, "%-*s ", COUNT_COLUMNS, count);

    const char *name = function->name;
    glong length = g_utf8_strlen(name, -1);
    if (length > LONGEST_NAME)
        fprintf(out, "%.*s…%s\n", (int)(g_utf8_offset_to_pointer(name, NAME_HEAD) - name), name,
                g_utf8_offset_to_pointer(name, length - NAME_TAIL));
    else
        fprintf(out, "%s\n", name);
}

gboolean pgo_summarize(const struct llvm_profdata *tool, const char *path, FILE *out,
                       GError **error)
{
    struct profile_file file;
    if (!profile_file_inspect(path, &file, error))
        return FALSE;
    if (file.is_empty)
        return error_fail(error, "%s: the file is empty", path);

    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (char *)path);
    g_autofree char *operand = llvm_profdata_operand(path);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, "show");
    g_ptr_array_add(arguments, "--all-functions");
    g_ptr_array_add(arguments, "--value-cutoff=" LEAST_COUNTER);
    g_ptr_array_add(arguments, "--counts");
    g_ptr_array_add(arguments, operand);
    g_autofree char *listing = llvm_profdata_run(tool, arguments, inputs, error);
    if (!listing)
        return FALSE;

    g_autoptr(GArray) functions = parse_listing(listing);
    g_array_sort(functions, compare_descending);
    if (!functions->len)
        terminal_warning("%s: no function has a counter of " LEAST_COUNTER " or more", path);
    else if (!g_array_index(functions, struct function, 0).counts_calls)
        terminal_line(stderr, STYLE_PLAIN,
                      "%s is an IR-level profile, which does not count calls: functions are ranked "
                      "by their largest counter",
                      path);
    for (guint i = 0; i < functions->len; i++)
        print_function(&g_array_index(functions, struct function, i), out);
    return TRUE;
}
