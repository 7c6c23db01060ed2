#include "folder.h"

#include "toolprof/error.h"

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *folder_stems(const char *folder, const char *suffix, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (name[0] != '.' && g_str_has_suffix(name, suffix))
            g_ptr_array_add(stems, g_strndup(name, strlen(name) - strlen(suffix)));
    if (!stems->len) {
        error_fail(error, "%s: no *%s files here", folder, suffix);
        return NULL;
    }
    g_ptr_array_sort(stems, compare_names);
    return g_steal_pointer(&stems);
}

char *folder_path(const char *folder, const char *stem, const char *suffix)
{
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    return g_build_filename(folder, name, NULL);
}
