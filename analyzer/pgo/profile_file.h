/* What the header of an LLVM profile says, and whether the file can be one at all. */
#pragma once
#include <glib.h>

enum profile_level {
    LEVEL_UNKNOWN,   /* A form that only llvm-profdata can judge, such as text. */
    LEVEL_FRONT_END, /* -fprofile-instr-generate */
    LEVEL_IR,        /* -fprofile-generate */
};

struct profile_file {
    enum profile_level level;
    gboolean is_empty, is_raw;
    guint32 version; /* Of the raw or the indexed format; 0 if it is neither. */
};

/* Fails, with the cause, for a truncated or compressed profile and for a Git LFS pointer. */
gboolean profile_file_inspect(const char *path, struct profile_file *file, GError **error);
gboolean profile_file_inspect_bytes(const guint8 *data, gsize size, struct profile_file *file,
                                    GError **error);

/* Fails if the data is the pointer that Git leaves in place of a large file. */
gboolean profile_file_refuse_pointer(const guint8 *data, gsize size, GError **error);
