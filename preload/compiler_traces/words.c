/* Reads a command line as compilers do, response files included. */
#include "request.h"

#include "sys.h"

unsigned rules_match(const struct rule *rules, const char *word)
{
    unsigned facts = 0;
    for (; rules->word; rules++) {
        const char *pattern = rules->word, *rest = word;
        while (*pattern && *pattern != '*' && *pattern == *rest) {
            pattern++;
            rest++;
        }
        if (*pattern == '*' || (!*pattern && !*rest))
            facts |= rules->facts;
    }
    return facts;
}

const char *facts_objection(unsigned facts)
{
    if (facts & FACT_OWN_TRACE)
        return REASON_OWN_TRACE;
    if (facts & FACT_SHOWS_WORDS)
        return REASON_WOULD_SHOW;
    return facts & FACT_UNSURE ? REASON_UNSURE : NULL;
}

struct scan {
    WordVisitor *visit;
    void *state;
    unsigned facts;

    /* In a response file. Of a word that is too long, only the start is kept. */
    struct text word;
    char quote;
    bool is_escaped;
};

static void visit_word(struct scan *scan, const char *word)
{
    bool is_ours = text_find(word, strlen(word), "/" COMPILER_FILE_PREFIX);
    scan->facts |= is_ours ? FACT_NO_WORK : scan->visit(word, scan->state);
}

static void end_word(struct scan *scan)
{
    if (scan->word.data[0] == '@')
        scan->facts |= FACT_UNSURE;
    else if (scan->word.length)
        visit_word(scan, scan->word.data);
    scan->word = text_in(scan->word.data, scan->word.room);
}

static void take_character(struct scan *scan, char character)
{
    bool was_escaped = scan->is_escaped;
    scan->is_escaped = !was_escaped && character == '\\';
    if (!character)
        scan->facts |= FACT_UNSURE; /* UTF-16, which LLVM takes too. */
    else if (scan->is_escaped)
        return;
    else if (!was_escaped && character == scan->quote)
        scan->quote = '\0';
    else if (!was_escaped && !scan->quote && (character == '"' || character == '\''))
        scan->quote = character;
    else if (!was_escaped && !scan->quote && (unsigned char)character <= ' ')
        end_word(scan);
    else
        text_add_bytes(&scan->word, &character, 1);
}

static void scan_response_file(struct request *request, struct scan *scan, const char *path)
{
    /* Reading a pipe would take the words from the compiler. */
    struct stat status;
    int folder = request->launch->folder;
    if (!sys_stat(folder, path, &status, 0))
        return; /* Then it is an ordinary word, as in "-rpath @loader_path". */
    int fd = S_ISREG(status.st_mode) ? sys_open(folder, path, O_RDONLY) : -1;
    if (fd < 0) {
        scan->facts |= FACT_UNSURE;
        return;
    }

    scan->word = text_in(request->word, sizeof request->word);
    scan->quote = '\0';
    scan->is_escaped = false;
    long size = 0;
    for (long offset = 0;
         (size = SYS(SYS_pread64, fd, request->buffer, sizeof request->buffer, offset)) > 0;
         offset += size) {
        bool has_byte_order_mark =
            !offset && size >= 3 && memcmp(request->buffer, "\xef\xbb\xbf", 3) == 0;
        for (long i = has_byte_order_mark ? 3 : 0; i < size; i++)
            take_character(scan, request->buffer[i]);
    }
    end_word(scan);
    sys_close(fd);
    if (size < 0)
        scan->facts |= FACT_UNSURE;
}

unsigned request_scan(struct request *request, WordVisitor *visit, void *state)
{
    struct scan scan = {visit, state};
    for (char *const *word = request->launch->argv + 1; *word; word++) {
        if (**word == '@')
            scan_response_file(request, &scan, *word + 1);
        else
            visit_word(&scan, *word);
    }
    return scan.facts;
}
