/* Each text is matched by itself, and an argument also in the ways that outputs join it to others:
 * in its command line, after its program's name and below its working directory. The bytes that
 * any match covers are marked, and each marked run becomes one blank. The trace then gets a new
 * table of strings, so that no text stays behind unreferenced. */
#include "toolprof/redact.h"

#include "schema.h"
#include "toolprof/error.h"

struct redaction {
    const GPtrArray *patterns;
    const Trace *trace;
    Trace *clean;        /* Only its strings and arguments are used. */
    StringId *clean_ids; /* By the old id; 0 until it is needed. */
    GHashTable *numbers; /* Secret -> the number in its blank. */
};

GRegex *redact_compile(const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW, 0, &cause);
    if (!regex)
        error_usage(error, "--redact: %s", cause->message);
    return regex;
}

/* Sets marks[i] where a match covers text[from + i]. */
static void mark_matches(const struct redaction *redaction, const char *text, gsize from,
                         char *marks)
{
    for (guint i = 0; i < redaction->patterns->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autoptr(GError) error = NULL;
        g_regex_match_full(redaction->patterns->pdata[i], text, -1, 0, 0, &match, &error);
        for (; !error && g_match_info_matches(match); g_match_info_next(match, &error)) {
            int start = 0, end = 0;
            g_match_info_fetch_pos(match, 0, &start, &end);
            for (gsize at = MAX((gsize)start, from); at < (gsize)end; at++)
                marks[at - from] = TRUE;
        }
        if (error) /* The pattern gave up on this text, which may then hold anything. */
            memset(marks, TRUE, strlen(text + from));
    }
}

static void append_blank(struct redaction *redaction, GString *out, const char *secret,
                         gsize length)
{
    char *key = g_strndup(secret, length);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(redaction->numbers, key));
    if (!number)
        number = g_hash_table_size(redaction->numbers) + 1;
    g_hash_table_insert(redaction->numbers, key, GUINT_TO_POINTER(number));
    /* An absolute path stays absolute. */
    g_string_append_printf(out, "%s***%u***", secret[0] == '/' ? "/" : "", number);
}

static StringId intern_blanked(struct redaction *redaction, const char *text, const char *marks)
{
    gsize length = strlen(text);
    if (!memchr(marks, TRUE, length))
        return trace_intern(redaction->clean, text);
    g_autoptr(GString) out = g_string_new(NULL);
    for (gsize start = 0, end = 0; start < length; start = end) {
        while (end < length && marks[end] == marks[start])
            end++;
        if (marks[start])
            append_blank(redaction, out, text + start, end - start);
        else
            g_string_append_len(out, text + start, (gssize)(end - start));
    }
    return trace_intern(redaction->clean, out->str);
}

static StringId clean_string(struct redaction *redaction, StringId id)
{
    if (id && !redaction->clean_ids[id]) {
        const char *text = trace_string(redaction->trace, id);
        g_autofree char *marks = g_malloc0(strlen(text) + 1);
        mark_matches(redaction, text, 0, marks);
        redaction->clean_ids[id] = intern_blanked(redaction, text, marks);
    }
    return redaction->clean_ids[id];
}

/* Marks in `text` what matches once it follows what is left of `prefix`. */
static void mark_joined(struct redaction *redaction, StringId prefix, const char *separator,
                        const char *text, char *marks)
{
    if (!prefix)
        return;
    StringId clean_prefix = clean_string(redaction, prefix);
    g_autofree char *joined =
        g_strconcat(trace_string(redaction->clean, clean_prefix), separator, text, NULL);
    mark_matches(redaction, joined, strlen(joined) - strlen(text), marks);
}

/* `marks` come with what the whole command line gave. */
static StringId clean_argument(struct redaction *redaction, const struct trace_process *process,
                               guint32 index, char *marks)
{
    const Trace *trace = redaction->trace;
    StringId id = g_array_index(trace->arguments, StringId, process->arguments.first + index);
    const char *text = trace_string(trace, id);
    if (index && text[0] != '-') {
        const char *last_part = basename(text);
        mark_joined(redaction, process->name, " ", last_part, marks + (last_part - text));
        if (text[0] != '/')
            mark_joined(redaction, process->cwd, "/", text, marks);
    }
    if (!memchr(marks, TRUE, strlen(text)))
        return clean_string(redaction, id);
    mark_matches(redaction, text, 0, marks);
    return intern_blanked(redaction, text, marks);
}

static void clean_arguments(struct redaction *redaction, struct trace_process *process)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint32 i = 0; i < process->arguments.count; i++) {
        g_string_append(line, i ? " " : "");
        g_string_append(line, trace_argument(redaction->trace, process, i));
    }
    g_autofree char *marks = g_malloc0(line->len + 1);
    mark_matches(redaction, line->str, 0, marks);

    guint32 first = redaction->clean->arguments->len;
    gsize offset = 0;
    for (guint32 i = 0; i < process->arguments.count; i++) {
        StringId id = clean_argument(redaction, process, i, marks + offset);
        g_array_append_val(redaction->clean->arguments, id);
        offset += strlen(trace_argument(redaction->trace, process, i)) + 1;
    }
    process->arguments.first = first;
}

static void clean_table(struct redaction *redaction, const struct table *table)
{
    GArray *rows = schema_rows(redaction->trace, table);
    for (const struct column *column = table->columns; column->name; column++) {
        if (column->type != COLUMN_STRING && column->type != COLUMN_OPTIONAL_STRING)
            continue;
        for (guint32 row = 0; row < rows->len; row++) {
            StringId *id = schema_cell(rows, table, column, row);
            *id = clean_string(redaction, *id);
        }
    }
}

static void swap_text(Trace *a, Trace *b)
{
    const Trace was = *a;
    a->arguments = b->arguments;
    a->strings = b->strings;
    a->string_ids = b->string_ids;
    a->string_bytes = b->string_bytes;
    b->arguments = was.arguments;
    b->strings = was.strings;
    b->string_ids = was.string_ids;
    b->string_bytes = was.string_bytes;
}

void redact_trace(Trace *trace, const GPtrArray *patterns)
{
    g_autoptr(Trace) clean = trace_new();
    g_autofree StringId *clean_ids = g_new0(StringId, trace->strings->len);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct redaction redaction = {patterns, trace, clean, clean_ids, numbers};

    for (guint32 row = 0; row < trace->processes->len; row++)
        clean_arguments(&redaction, trace_edit_process(trace, row));
    for (const struct table *table = schema_tables; table->name; table++)
        if (schema_rows(trace, table) != trace->arguments)
            clean_table(&redaction, table);
    swap_text(trace, clean);
}
