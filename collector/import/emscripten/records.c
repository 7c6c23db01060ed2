/* Each record is parsed by itself, so that a torn one costs no other. Lines are no guide to where
 * records start, since arguments hold raw newlines; their quotes are escaped, though, so the first
 * key of a record occurs nowhere else. */
#include "records.h"

#include "toolprof/file.h"

#include <math.h>

#define RECORD_START "{\"pid\""
#define LATEST_TIME_S 4e9

static const char *const op_names[OP_OTHER] = {
    [OP_START] = "start",          [OP_EXIT] = "exit",
    [OP_SPAWN] = "spawn",          [OP_WAIT] = "wait",
    [OP_FINISH] = "finish",        [OP_ENTER_BLOCK] = "enterBlock",
    [OP_EXIT_BLOCK] = "exitBlock",
};

enum key {
    KEY_TOOL,
    KEY_WRITER,
    KEY_OP,
    KEY_TIME,
    KEY_NAME,
    KEY_TARGET,
    KEY_ARGUMENTS,
    KEY_STATUS,
    KEY_OTHER,
};

static const char *const key_names[KEY_OTHER] = {
    [KEY_TOOL] = "pid",
    [KEY_WRITER] = "subprocessPid",
    [KEY_OP] = "op",
    [KEY_TIME] = "time",
    [KEY_NAME] = "name",
    [KEY_TARGET] = "targetPid",
    [KEY_ARGUMENTS] = "cmdLine",
    [KEY_STATUS] = "returncode",
};

/* One record's tree at a time lives here, as far as it fits. With malloc(), making and freeing the
 * nodes is a large part of the whole import. */
static gint64 arena[8192];
static gsize arena_used;

static void *arena_allocate(size_t size)
{
    gsize slots = size / sizeof *arena + 1;
    if (slots > G_N_ELEMENTS(arena) - arena_used)
        return g_malloc(size);
    arena_used += slots;
    return &arena[arena_used - slots];
}

static void arena_release(void *memory)
{
    if ((guintptr)memory - (guintptr)arena >= sizeof arena)
        g_free(memory);
}

struct emscripten_reader emscripten_reader_for(GBytes *bytes)
{
    gsize size = g_bytes_get_size(bytes);
    const char *text = size ? g_bytes_get_data(bytes, NULL) : "";
    return (struct emscripten_reader){text, text + size, text};
}

/* `count` if the word is none of them. Few share a first letter, which saves most comparisons. */
static int index_of(const char *word, const char *const *words, int count)
{
    int index = 0;
    while (index < count && (word[0] != words[index][0] || strcmp(word, words[index]) != 0))
        index++;
    return index;
}

static gboolean read_number(const cJSON *value, int *number)
{
    if (!cJSON_IsNumber(value))
        return FALSE;
    *number = value->valueint;
    return TRUE;
}

static gboolean read_details(const cJSON *const *fields, struct emscripten_record *record)
{
    enum emscripten_op op = record->op;
    if (op == OP_ENTER_BLOCK || op == OP_EXIT_BLOCK) {
        record->name = cJSON_GetStringValue(fields[KEY_NAME]);
        return record->name != NULL;
    }
    record->arguments = cJSON_GetArrayItem(fields[KEY_ARGUMENTS], 0);
    record->has_status = read_number(fields[KEY_STATUS], &record->status);
    return (op != OP_SPAWN && op != OP_WAIT && op != OP_FINISH) ||
           read_number(fields[KEY_TARGET], &record->target_pid);
}

static gboolean read_record(const cJSON *json, struct emscripten_record *record)
{
    const cJSON *fields[KEY_OTHER + 1] = {0};
    for (const cJSON *field = json->child; field; field = field->next)
        fields[index_of(field->string, key_names, KEY_OTHER)] = field;

    *record = (struct emscripten_record){0};
    const char *op = cJSON_GetStringValue(fields[KEY_OP]);
    double time_s = cJSON_GetNumberValue(fields[KEY_TIME]);
    if (!op || !(time_s >= 0 && time_s < LATEST_TIME_S) ||
        !read_number(fields[KEY_TOOL], &record->tool_pid))
        return FALSE;
    record->op = index_of(op, op_names, OP_OTHER);
    /* A double holds such a time to the microsecond, and no better. */
    record->time_ns = llround(time_s * 1e6) * 1000;
    record->writer_pid = record->tool_pid;
    record->has_real_pid =
        read_number(fields[KEY_WRITER], &record->writer_pid) && record->writer_pid > 0;
    return read_details(fields, record);
}

static const char *find_start(const char *at, const char *end)
{
    gsize length = strlen(RECORD_START);
    for (; (at = memchr(at, RECORD_START[0], end - at)); at++)
        if ((gsize)(end - at) >= length && memcmp(at, RECORD_START, length) == 0)
            return at;
    return end;
}

static void skip_punctuation(struct emscripten_reader *reader)
{
    for (; reader->at < reader->end && *reader->at != '{'; reader->at++) {
        if (!*reader->at || !strchr("[], \t\r\n" BYTE_ORDER_MARK, *reader->at))
            return;
        reader->open_brackets += (*reader->at == '[') - (*reader->at == ']');
    }
}

static gboolean parse_next(struct emscripten_reader *reader, struct emscripten_record *record)
{
    for (;; reader->damaged_records++) {
        g_clear_pointer(&reader->json, cJSON_Delete);
        arena_used = 0;
        skip_punctuation(reader);
        if (reader->at == reader->end)
            return FALSE;
        if (reader->next_start <= reader->at)
            reader->next_start = find_start(reader->at + 1, reader->end);
        const char *after = NULL;
        reader->json =
            cJSON_ParseWithLengthOpts(reader->at, reader->next_start - reader->at, &after, FALSE);
        reader->at = cJSON_IsObject(reader->json) ? after : reader->next_start;
        if (cJSON_IsObject(reader->json) && read_record(reader->json, record))
            return TRUE;
    }
}

gboolean emscripten_reader_next(struct emscripten_reader *reader, struct emscripten_record *record)
{
    cJSON_InitHooks(&(cJSON_Hooks){arena_allocate, arena_release});
    gboolean is_found = parse_next(reader, record);
    /* Not cJSON's own, with which it would silently leave things out when memory is short. */
    cJSON_InitHooks(&(cJSON_Hooks){g_malloc, g_free});
    return is_found;
}
