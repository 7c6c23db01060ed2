#include "preload.h"

#include "toolprof/error.h"
#include "toolprof/log.h"
#include "toolprof/log_folder.h"

#include <errno.h>
#include <unistd.h>

#define SPECIAL_TO_LOADER " :$"

static gboolean holds_shim(const char *folder)
{
    g_autofree char *shim = g_build_filename(folder, SHIM_NAME, NULL);
    g_autofree char *launcher = g_build_filename(folder, LAUNCHER_NAME, NULL);
    return access(shim, R_OK) == 0 && access(launcher, X_OK) == 0;
}

static char *find_folder(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : TOOLPROF_PREFIX);
    g_autofree char *in_build = g_build_filename(beside, "preload", NULL);
    if (holds_shim(in_build))
        return g_steal_pointer(&in_build);

    if (g_str_has_suffix(beside, "/" TOOLPROF_BIN_DIR)) {
        beside[strlen(beside) - strlen(TOOLPROF_BIN_DIR)] = '\0';
        g_autofree char *moved = g_canonicalize_filename(TOOLPROF_SHIM_DIR, beside);
        if (holds_shim(moved))
            return g_steal_pointer(&moved);
    }
    g_autofree char *configured = g_canonicalize_filename(TOOLPROF_SHIM_DIR, TOOLPROF_PREFIX);
    if (holds_shim(configured))
        return g_steal_pointer(&configured);
    error_fail(error, "cannot find " SHIM_NAME " and " LAUNCHER_NAME " in %s", configured);
    return NULL;
}

/* The link stays, for processes that outlive the build, and is used again by the next. */
static char *link_to(const char *folder, GError **error)
{
    const char *temporary = g_get_tmp_dir();
    g_autofree char *home =
        log_folder_in(strpbrk(temporary, SPECIAL_TO_LOADER) ? "/tmp" : temporary);
    if (!log_folder_make(home, error))
        return NULL;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    g_autofree char *link = g_strdup_printf("%s/shim-%.16s", home, digest);
    if (symlink(folder, link) != 0 && errno != EEXIST) {
        error_from_errno(error, link);
        return NULL;
    }
    return g_steal_pointer(&link);
}

char *preload_folder(GError **error)
{
    g_autofree char *folder = find_folder(error);
    return folder && strpbrk(folder, SPECIAL_TO_LOADER) ? link_to(folder, error)
                                                        : g_steal_pointer(&folder);
}

char *preload_variable(const char *folder)
{
    const char *current = g_getenv("LD_PRELOAD");
    g_auto(GStrv) libraries = g_strsplit_set(current ? current : "", " :", -1);
    GString *value = g_string_new(NULL);
    for (char **library = libraries; *library; library++)
        if (**library && !g_str_has_prefix(basename(*library), SHIM_STEM))
            g_string_append_printf(value, "%s:", *library);
    g_string_append_printf(value, "%s/" SHIM_NAME, folder);
    return g_string_free(value, FALSE);
}
