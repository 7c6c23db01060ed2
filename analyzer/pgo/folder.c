#include "folder.h"

#include "toolprof/error.h"

#include <glib/gstdio.h>
#include <stdlib.h>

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

struct outputs {
    char *destination, *staging;
    gboolean made_destination;
    GPtrArray *staged;
    GHashTable *inputs; /* By their real paths. */
};

Outputs *outputs_new(const char *destination, GError **error)
{
    g_autoptr(Outputs) outputs = g_new0(Outputs, 1);
    outputs->destination = g_strdup(destination);
    outputs->staged = g_ptr_array_new_with_free_func(g_free);
    outputs->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    outputs->made_destination = !g_file_test(destination, G_FILE_TEST_EXISTS);
    g_autofree char *staging = g_build_filename(destination, ".toolprof-XXXXXX", NULL);
    if (g_mkdir_with_parents(destination, 0777) != 0 || !g_mkdtemp(staging)) {
        error_from_errno(error, destination);
        return NULL;
    }
    outputs->staging = g_steal_pointer(&staging);
    return g_steal_pointer(&outputs);
}

void outputs_free(Outputs *outputs)
{
    for (guint i = 0; i < outputs->staged->len; i++)
        g_unlink(outputs->staged->pdata[i]);
    if (outputs->staging)
        g_rmdir(outputs->staging);
    if (outputs->made_destination)
        g_rmdir(outputs->destination); /* Fails, as it should, after a commit. */
    g_ptr_array_unref(outputs->staged);
    g_hash_table_unref(outputs->inputs);
    g_free(outputs->staging);
    g_free(outputs->destination);
    g_free(outputs);
}

const char *outputs_add(Outputs *outputs, const char *stem, const char *suffix)
{
    char *path = folder_path(outputs->staging, stem, suffix);
    g_ptr_array_add(outputs->staged, path);
    return path;
}

void outputs_protect(Outputs *outputs, const char *input_path)
{
    char *real_path = realpath(input_path, NULL);
    if (real_path)
        g_hash_table_add(outputs->inputs, real_path);
}

static char *final_path(const Outputs *outputs, guint index)
{
    g_autofree char *name = g_path_get_basename(outputs->staged->pdata[index]);
    return g_build_filename(outputs->destination, name, NULL);
}

static gboolean may_replace(const Outputs *outputs, const char *path, GError **error)
{
    g_autofree char *real_path = realpath(path, NULL);
    if (real_path && g_hash_table_contains(outputs->inputs, real_path))
        return error_fail(error, "%s is an input; give another --output folder", path);
    return !g_file_test(path, G_FILE_TEST_IS_DIR) || error_fail(error, "%s is a folder", path);
}

gboolean outputs_commit(Outputs *outputs, GError **error)
{
    for (guint i = 0; i < outputs->staged->len; i++) {
        g_autofree char *path = final_path(outputs, i);
        if (!may_replace(outputs, path, error))
            return FALSE;
    }
    for (guint i = 0; i < outputs->staged->len; i++) {
        g_autofree char *path = final_path(outputs, i);
        if (g_rename(outputs->staged->pdata[i], path) != 0)
            return error_from_errno(error, path);
    }
    return TRUE;
}
