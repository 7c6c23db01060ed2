#include "mentions.h"

#define DELIMITERS "/=,:;@<>()|&`'\" \t\n"

struct mentions {
    const Trace *trace;
    guint32 row;
    GHashTable *words;
    GStringChunk *text;
};

Mentions *mentions_new(const Trace *trace)
{
    Mentions *mentions = g_new(Mentions, 1);
    *mentions = (Mentions){trace, TRACE_NO_ROW, g_hash_table_new(g_str_hash, g_str_equal),
                           g_string_chunk_new(1 << 12)};
    return mentions;
}

void mentions_free(Mentions *mentions)
{
    g_hash_table_unref(mentions->words);
    g_string_chunk_free(mentions->text);
    g_free(mentions);
}

static void learn_words(Mentions *mentions, guint32 row)
{
    mentions->row = row;
    g_hash_table_remove_all(mentions->words);
    g_string_chunk_clear(mentions->text);
    const struct trace_process *process = trace_process(mentions->trace, row);
    for (guint32 i = 1; i < process->arguments.count; i++) {
        char *rest =
            g_string_chunk_insert(mentions->text, trace_argument(mentions->trace, process, i));
        for (char *word; (word = strsep(&rest, DELIMITERS));)
            g_hash_table_add(mentions->words, word);
    }
}

gboolean mentions_file(Mentions *mentions, guint32 row, const char *path)
{
    if (mentions->row != row)
        learn_words(mentions, row);
    /* A name that has delimiters of its own is several words. */
    g_autofree char *name = g_strdup(basename(path));
    for (char *rest = name, *word; (word = strsep(&rest, DELIMITERS));)
        if (*word && !g_hash_table_contains(mentions->words, word))
            return FALSE;
    return TRUE;
}
