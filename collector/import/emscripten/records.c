/* Each record is parsed by itself, so that a torn one costs no other. Lines are no guide to where
 * records start, since arguments hold raw newlines; their quotes are escaped, though, so the first
 * key of a record occurs nowhere else. */
#include "records.h"

#define RECORD_START "{\"pid\""
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LATEST_TIME_S 4e9

static const char *const op_names[OP_OTHER] = {
    [OP_START] = "start",          [OP_EXIT] = "exit",
    [OP_SPAWN] = "spawn",          [OP_WAIT] = "wait",
    [OP_FINISH] = "finish",        [OP_ENTER_BLOCK] = "enterBlock",
    [OP_EXIT_BLOCK] = "exitBlock",
};

struct emscripten_reader emscripten_reader_for(GBytes *bytes)
{
    gsize size = g_bytes_get_size(bytes);
    const char *text = size ? g_bytes_get_data(bytes, NULL) : "";
    return (struct emscripten_reader){text, text + size, text};
}

static const cJSON *field(const cJSON *json, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(json, key);
}

static gboolean read_number(const cJSON *json, const char *key, int *number)
{
    const cJSON *value = field(json, key);
    if (cJSON_IsNumber(value))
        *number = value->valueint;
    return cJSON_IsNumber(value);
}

static gboolean read_details(const cJSON *json, struct emscripten_record *record)
{
    enum emscripten_op op = record->op;
    if (op == OP_ENTER_BLOCK || op == OP_EXIT_BLOCK) {
        record->name = cJSON_GetStringValue(field(json, "name"));
        return record->name != NULL;
    }
    if (op == OP_START || op == OP_SPAWN)
        record->arguments = cJSON_GetArrayItem(field(json, "cmdLine"), 0);
    if (op == OP_EXIT || op == OP_FINISH)
        record->has_status = read_number(json, "returncode", &record->status);
    return (op != OP_SPAWN && op != OP_WAIT && op != OP_FINISH) ||
           read_number(json, "targetPid", &record->target_pid);
}

static gboolean read_record(const cJSON *json, struct emscripten_record *record)
{
    *record = (struct emscripten_record){0};
    const char *op = cJSON_GetStringValue(field(json, "op"));
    double time_s = cJSON_GetNumberValue(field(json, "time"));
    if (!op || !(time_s >= 0 && time_s < LATEST_TIME_S) ||
        !read_number(json, "pid", &record->tool_pid))
        return FALSE;
    while (record->op < OP_OTHER && strcmp(op_names[record->op], op) != 0)
        record->op++;
    /* A double holds such a time to the microsecond, and no better. */
    record->time_ns = (gint64)(time_s * 1e6 + 0.5) * 1000;
    record->writer_pid = record->tool_pid;
    record->has_real_pid =
        read_number(json, "subprocessPid", &record->writer_pid) && record->writer_pid > 0;
    return read_details(json, record);
}

static void skip_punctuation(struct emscripten_reader *reader)
{
    for (; reader->at < reader->end && *reader->at != '{'; reader->at++) {
        if (!*reader->at || !strchr("[], \t\r\n" BYTE_ORDER_MARK, *reader->at))
            return;
        reader->open_brackets += (*reader->at == '[') - (*reader->at == ']');
    }
}

gboolean emscripten_reader_next(struct emscripten_reader *reader, struct emscripten_record *record)
{
    for (;; reader->damaged_records++) {
        g_clear_pointer(&reader->json, cJSON_Delete);
        skip_punctuation(reader);
        if (reader->at == reader->end)
            return FALSE;
        if (reader->next_start <= reader->at) {
            const char *found = memmem(reader->at + 1, reader->end - reader->at - 1, RECORD_START,
                                       strlen(RECORD_START));
            reader->next_start = found ? found : reader->end;
        }
        const char *after = NULL;
        reader->json =
            cJSON_ParseWithLengthOpts(reader->at, reader->next_start - reader->at, &after, FALSE);
        reader->at = cJSON_IsObject(reader->json) ? after : reader->next_start;
        if (cJSON_IsObject(reader->json) && read_record(reader->json, record))
            return TRUE;
    }
}
