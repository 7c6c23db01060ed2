/* jprof's split files: on each line a label, white space and the name of a function or program. */
#pragma once
#include <glib.h>

#define SPLIT_FILE_MAX_BYTES (4 << 20)
#define SPLIT_FILE_MAX_RULES 10000

struct split_rule {
    char *label, *name;
    guint line;
};

typedef struct split_file {
    char *path;
    GArray *rules; /* struct split_rule, in the order of the file */
} SplitFile;

/* On failure, these return NULL and set `error`. A NUL byte must follow `text`; `path` names it. */
SplitFile *split_file_read(const char *path, GError **error);
SplitFile *split_file_parse(GBytes *text, const char *path, GError **error);

void split_file_free(SplitFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SplitFile, split_file_free)

static inline const struct split_rule *split_rule(const SplitFile *file, guint index)
{
    return &g_array_index(file->rules, struct split_rule, index);
}
