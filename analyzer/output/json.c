#include "json.h"

#include "toolprof/trace.h"

cJSON *json_text(const char *text)
{
    if (!text)
        return cJSON_CreateNull();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, json_text(text));
}

void json_add_amount(cJSON *object, const char *key, gint64 amount)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, amount);
    cJSON_AddRawToObject(object, key, amount < 0 ? "null" : digits);
}

void json_add_seconds(cJSON *object, const char *key, gint64 ns)
{
    cJSON_AddItemToObject(object, key,
                          ns < 0 ? cJSON_CreateNull() : cJSON_CreateNumber((double)ns / NS_PER_S));
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_append_compact(GString *out, const cJSON *value)
{
    g_autofree char *text = cJSON_PrintUnformatted(value);
    g_string_append(out, text);
}

void json_print(const cJSON *value, FILE *stream)
{
    g_autofree char *text = cJSON_Print(value);
    fprintf(stream, "%s\n", text);
}
