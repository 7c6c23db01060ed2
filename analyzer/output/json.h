/* Conveniences over cJSON for recorded text and values that may be unknown. */
#pragma once
#include <cJSON.h>
#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* NULL gives null; bytes that are not UTF-8 give U+FFFD. */
cJSON *json_text(const char *text);
void json_add_text(cJSON *object, const char *key, const char *text);
/* A negative amount, such as TRACE_UNKNOWN, gives null. */
void json_add_amount(cJSON *object, const char *key, gint64 amount);
void json_add_seconds(cJSON *object, const char *key, gint64 ns);
/* Adds an empty object to an array and returns it. */
cJSON *json_append_object(cJSON *array);

void json_append_compact(GString *out, const cJSON *value);
void json_print(const cJSON *value, FILE *stream); /* Indented, with a final newline. */
