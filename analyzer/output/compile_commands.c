#include "compile_commands.h"

#include "analysis/compilations.h"
#include "json.h"

static void add_path(cJSON *entry, const char *key, const char *path, const char *directory)
{
    if (!path)
        return;
    /* Any ".." stays: after a linked folder, it does not lead to the folder before. */
    g_autofree char *full = path[0] == '/' ? NULL : g_build_filename(directory, path, NULL);
    json_add_text(entry, key, full ? full : path);
}

static cJSON *entry_json(const struct compilation *compilation)
{
    cJSON *entry = cJSON_CreateObject();
    json_add_text(entry, "directory", compilation->directory);
    add_path(entry, "file", compilation->source, compilation->directory);
    add_path(entry, "output", compilation->output, compilation->directory);
    cJSON *arguments = cJSON_AddArrayToObject(entry, "arguments");
    for (guint i = 0; i < compilation->arguments->len; i++)
        cJSON_AddItemToArray(arguments, json_text(compilation->arguments->pdata[i]));
    return entry;
}

void compile_commands_export(const Trace *trace, GString *out)
{
    g_autoptr(Steps) steps = steps_find(trace);
    g_autoptr(GArray) compilations = compilations_find(steps);
    g_string_append_c(out, '[');
    for (guint i = 0; i < compilations->len; i++) {
        g_autoptr(cJSON) entry = entry_json(&g_array_index(compilations, struct compilation, i));
        g_string_append(out, i ? ",\n" : "\n");
        json_append_compact(out, entry);
    }
    g_string_append(out, "\n]\n");
}
