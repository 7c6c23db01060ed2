/* The actions of `toolprof pgo`. Each prints its progress to standard error, and writes all of its
 * outputs or none. A library is a set of profiles that share a name. */
#pragma once
#include "codec.h"
#include "llvm_profdata.h"
#include "weights.h"

#include <stdio.h>

#define RAW_SUFFIX ".profraw"
#define INDEXED_SUFFIX ".profdata"
#define COMPRESSED_SUFFIX ".profdata.compressed"

/* Lists the functions of a profile, most called first. */
gboolean pgo_summarize(const struct llvm_profdata *tool, const char *path, FILE *out,
                       GError **error);

/* LIBRARY_*.profraw to LIBRARY.profdata, in the same folder. */
gboolean pgo_merge(const struct llvm_profdata *tool, const char *folder, GError **error);
/* Each group's LIBRARY.profdata, weighted, to one. */
gboolean pgo_combine(const struct llvm_profdata *tool, const GArray *groups, const char *output,
                     GError **error);

/* LIBRARY.profdata to LIBRARY.profdata.compressed, and back. */
gboolean pgo_compress(const struct codec *codec, const char *input, const char *output,
                      GError **error);
gboolean pgo_decompress(const char *input, const char *output, GError **error);
