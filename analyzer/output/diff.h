/* What changed between two builds: on one screen, as JSON and as a page. `names` are the files. */
#pragma once
#include "analysis/diff/diff.h"
#include "json.h"

void diff_print(const Diff *diff, const char *const names[SIDES], FILE *stream);
cJSON *diff_json(const Diff *diff, const char *const names[SIDES]);
gboolean diff_write_page(const Diff *diff, const char *const names[SIDES], const char *path,
                         GError **error);
