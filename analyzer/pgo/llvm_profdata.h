/* Finds llvm-profdata and runs it, with no shell in between. */
#pragma once
#include <glib.h>

struct llvm_profdata {
    const char *chosen; /* By the user, or NULL to consult LLVM_PROFDATA and then PATH. */
    gboolean verbose;   /* Print each command. */
};

/* Runs it with `arguments` and returns what it printed. `inputs` are the paths of the profiles that
 * the arguments name. Of several on PATH, uses the first that can read their format version. */
char *llvm_profdata_run(const struct llvm_profdata *tool, const GPtrArray *arguments,
                        const GPtrArray *inputs, GError **error);

/* A path in a form that cannot be taken for an option or a response file. */
char *llvm_profdata_operand(const char *path);
