/* Reading the members of a JSON object that may not have them. */
#pragma once
#include <cJSON.h>

/* Empty if `object` is NULL, or its member is missing or is not text. */
static inline const char *json_field_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}
