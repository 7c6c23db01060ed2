/* A split as jprof's numbered pages, and as a table of shares. */
#pragma once
#include "analysis/profile/split.h"
#include "profile_page.h"

/* Writes, beside the split file, jprof-0.html with everything, jprof-K-LABEL.html for each segment
 * and a last page with the remainder, each in the manner of `model`. Then prints the shares to
 * standard output, and a warning for each name that matched nothing. */
gboolean split_pages_write(const Split *split, const SplitFile *file,
                           const struct profile_page *model, gboolean as_json, GError **error);

void split_print_warnings(const Split *split, const SplitFile *file);
