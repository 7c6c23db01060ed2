/* Merging and combining both add up profiles by library; they differ in where the profiles are and
 * in how much each counts. */
#include "pgo.h"

#include "folder.h"
#include "output/terminal.h"
#include "profile_file.h"
#include "staging.h"
#include "toolprof/error.h"

/* These are trained by every group, so a group that lacks one is a run that failed. */
static const char *const webkit_libraries[] = {"JavaScriptCore", "WebCore", "WebKit", NULL};

struct input {
    char *path;
    const struct group *group; /* NULL when merging. */
};

static void clear_input(void *element)
{
    g_free(((struct input *)element)->path);
}

static int compare_libraries(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

/* From the name of a library to its GArray of struct input. */
static GTree *libraries_new(void)
{
    return g_tree_new_full(compare_libraries, NULL, g_free, (GDestroyNotify)g_array_unref);
}

static void add_input(GTree *libraries, const char *library, struct input input)
{
    GArray *inputs = g_tree_lookup(libraries, library);
    if (!inputs) {
        inputs = g_array_new(FALSE, FALSE, sizeof input);
        g_array_set_clear_func(inputs, clear_input);
        g_tree_insert(libraries, g_strdup(library), inputs);
    }
    g_array_append_val(inputs, input);
}

static gboolean check_inputs(const GPtrArray *paths, GError **error)
{
    const char *first_of_level[LEVEL_IR + 1] = {0};
    for (guint i = 0; i < paths->len; i++) {
        struct profile_file file;
        if (!profile_file_inspect(paths->pdata[i], &file, error))
            return FALSE;
        if (file.is_empty)
            return error_fail(error, "%s: the file is empty", (const char *)paths->pdata[i]);
        if (!first_of_level[file.level])
            first_of_level[file.level] = paths->pdata[i];
    }
    return !first_of_level[LEVEL_IR] || !first_of_level[LEVEL_FRONT_END] ||
           error_fail(error,
                      "cannot mix %s, an IR-level profile (-fprofile-generate), with %s, a "
                      "front-end profile (-fprofile-instr-generate)",
                      first_of_level[LEVEL_IR], first_of_level[LEVEL_FRONT_END]);
}

/* Adds the inputs to the arguments, and says what they are. */
static void add_weighted(const char *library, const GArray *inputs, GPtrArray *arguments)
{
    g_autofree double *shares = g_new(double, inputs->len);
    g_autofree guint64 *weights = g_new(guint64, inputs->len);
    for (guint i = 0; i < inputs->len; i++)
        shares[i] = g_array_index(inputs, struct input, i).group->share;
    weights_from_shares(shares, inputs->len, weights);

    terminal_print(stderr, STYLE_PLAIN, "Combining %s with weights", library);
    for (guint i = 0; i < inputs->len; i++) {
        const struct input *input = &g_array_index(inputs, struct input, i);
        g_autofree char *operand = llvm_profdata_operand(input->path);
        g_ptr_array_add(arguments, g_strdup_printf("--weighted-input=%" G_GUINT64_FORMAT ",%s",
                                                   weights[i], operand));
        terminal_print(stderr, STYLE_PLAIN, "%s %s %" G_GUINT64_FORMAT, i ? "," : "",
                       input->group->name, weights[i]);
    }
    fputc('\n', stderr);
}

static void add_unweighted(const char *library, const GArray *inputs, GPtrArray *arguments)
{
    terminal_line(stderr, STYLE_PLAIN, "Merging %s from %u %s", library, inputs->len,
                  inputs->len == 1 ? "file" : "files");
    for (guint i = 0; i < inputs->len; i++)
        g_ptr_array_add(arguments,
                        llvm_profdata_operand(g_array_index(inputs, struct input, i).path));
}

static gboolean merge_library(const struct llvm_profdata *tool, const char *library,
                              const GArray *inputs, Staging *staging, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < inputs->len; i++) {
        g_ptr_array_add(paths, g_array_index(inputs, struct input, i).path);
        staging_protect(staging, paths->pdata[i]);
    }
    if (!check_inputs(paths, error))
        return FALSE;

    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_strdup("merge"));
    g_ptr_array_add(arguments, g_strdup("--sparse"));
    g_ptr_array_add(arguments,
                    g_strconcat("--output=", staging_add(staging, library, INDEXED_SUFFIX), NULL));
    if (g_array_index(inputs, struct input, 0).group)
        add_weighted(library, inputs, arguments);
    else
        add_unweighted(library, inputs, arguments);
    g_autofree char *printed = llvm_profdata_run(tool, arguments, paths, error);
    return printed != NULL;
}

static gboolean merge_libraries(const struct llvm_profdata *tool, GTree *libraries,
                                const char *output, GError **error)
{
    g_autoptr(Staging) staging = staging_new(output, error);
    if (!staging)
        return FALSE;
    for (GTreeNode *node = g_tree_node_first(libraries); node; node = g_tree_node_next(node))
        if (!merge_library(tool, g_tree_node_key(node), g_tree_node_value(node), staging, error))
            return FALSE;
    return staging_commit(staging, error);
}

/* Drops what LLVM_PROFILE_FILE's patterns add: app_%p, app-%p, app.%p and app-%m all give "app". */
static char *library_of_run(const char *stem)
{
    for (const char *const *library = webkit_libraries; *library; library++)
        if (g_str_has_prefix(stem, *library) && !g_ascii_isalpha(stem[strlen(*library)]))
            return g_strdup(*library);
    gsize length = 1 + strcspn(stem + 1, "_");
    for (gsize at = length; at-- > 1;) {
        if ((stem[at] == '-' || stem[at] == '.') && at + 1 < length)
            length = at;
        else if (!g_ascii_isdigit(stem[at]))
            break;
    }
    return g_strndup(stem, length);
}

static void warn_of_missing_webkit_libraries(GTree *libraries, const char *folder)
{
    gboolean is_webkit = FALSE;
    for (const char *const *library = webkit_libraries; *library; library++)
        is_webkit |= g_tree_lookup(libraries, *library) != NULL;
    for (const char *const *library = webkit_libraries; is_webkit && *library; library++)
        if (!g_tree_lookup(libraries, *library))
            terminal_warning("%s has no raw profile of %s", folder, *library);
}

gboolean pgo_merge(const struct llvm_profdata *tool, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) stems = folder_stems(folder, RAW_SUFFIX, error);
    if (!stems)
        return FALSE;
    g_autoptr(GTree) libraries = libraries_new();
    for (guint i = 0; i < stems->len; i++) {
        g_autofree char *path = folder_path(folder, stems->pdata[i], RAW_SUFFIX);
        g_autofree char *library = library_of_run(stems->pdata[i]);
        struct profile_file file;
        if (!profile_file_inspect(path, &file, error))
            return FALSE;
        if (file.is_empty)
            terminal_warning("%s is empty and left out: its program did not exit normally", path);
        else
            add_input(libraries, library, (struct input){g_steal_pointer(&path)});
    }
    if (!g_tree_nnodes(libraries))
        return error_fail(error, "%s: every *" RAW_SUFFIX " file is empty", folder);
    warn_of_missing_webkit_libraries(libraries, folder);
    return merge_libraries(tool, libraries, folder, error);
}

static gboolean has_input_from(const GArray *inputs, const struct group *group)
{
    for (guint i = 0; i < inputs->len; i++)
        if (g_array_index(inputs, struct input, i).group == group)
            return TRUE;
    return FALSE;
}

static gboolean check_group_is_whole(GTree *libraries, const struct group *group, GError **error)
{
    for (GTreeNode *node = g_tree_node_first(libraries); node; node = g_tree_node_next(node)) {
        const char *library = g_tree_node_key(node);
        if (has_input_from(g_tree_node_value(node), group))
            continue;
        if (g_strv_contains(webkit_libraries, library))
            return error_fail(error, "%s has no %s" INDEXED_SUFFIX, group->folder, library);
        terminal_warning("%s has no %s" INDEXED_SUFFIX "; the other groups share its weight",
                         group->folder, library);
    }
    return TRUE;
}

gboolean pgo_combine(const struct llvm_profdata *tool, const GArray *groups, const char *output,
                     GError **error)
{
    g_autoptr(GTree) libraries = libraries_new();
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        g_autoptr(GPtrArray) stems = folder_stems(group->folder, INDEXED_SUFFIX, error);
        if (!stems)
            return FALSE;
        for (guint j = 0; j < stems->len; j++) {
            char *path = folder_path(group->folder, stems->pdata[j], INDEXED_SUFFIX);
            add_input(libraries, stems->pdata[j], (struct input){path, group});
        }
    }
    for (guint i = 0; i < groups->len; i++)
        if (!check_group_is_whole(libraries, &g_array_index(groups, struct group, i), error))
            return FALSE;
    return merge_libraries(tool, libraries, output, error);
}
