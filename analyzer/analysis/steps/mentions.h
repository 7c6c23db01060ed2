/* Whether a command line names a file. A command may name a hundred thousand, and be asked about
 * each, so its words are kept for as long as the questions are about the same row. */
#pragma once
#include "toolprof/trace.h"

typedef struct mentions Mentions;

Mentions *mentions_new(const Trace *trace);
void mentions_free(Mentions *mentions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mentions, mentions_free)

/* Whether the last part of `path` is a word of the row's arguments, or of a script among them. */
gboolean mentions_file(Mentions *mentions, guint32 row, const char *path);
