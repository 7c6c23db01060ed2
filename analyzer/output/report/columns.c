#include "columns.h"

struct column {
    const char *name;
    GString *cells; /* "[1,2,3," */
};

struct columns {
    GArray *all; /* struct column */
    cJSON *texts;
    GHashTable *text_places;
    gint64 last_start_us;
};

Columns *columns_new(void)
{
    Columns *columns = g_new0(Columns, 1);
    columns->all = g_array_new(FALSE, FALSE, sizeof(struct column));
    columns->texts = cJSON_CreateArray();
    columns->text_places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return columns;
}

static GString *cells_of(Columns *columns, const char *name)
{
    for (guint i = 0; i < columns->all->len; i++) {
        const struct column *column = &g_array_index(columns->all, struct column, i);
        if (*column->name == *name && g_str_equal(column->name, name))
            return column->cells;
    }
    struct column added = {name, g_string_new("[")};
    g_array_append_val(columns->all, added);
    return added.cells;
}

void columns_add(Columns *columns, const char *name, gint64 value)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT ",", value);
    g_string_append_len(cells_of(columns, name), digits, length);
}

/* G_MAXUINT32 gives -1. */
static void columns_add_index(Columns *columns, const char *name, guint32 index)
{
    columns_add(columns, name, index == G_MAXUINT32 ? -1 : (gint64)index);
}

void columns_add_text(Columns *columns, const char *name, const char *text)
{
    gpointer place = GUINT_TO_POINTER(G_MAXUINT32);
    if (text && !g_hash_table_lookup_extended(columns->text_places, text, NULL, &place)) {
        place = GUINT_TO_POINTER(g_hash_table_size(columns->text_places));
        g_hash_table_insert(columns->text_places, g_strdup(text), place);
        cJSON_AddItemToArray(columns->texts, json_text(text));
    }
    columns_add_index(columns, name, GPOINTER_TO_UINT(place));
}

void columns_add_times(Columns *columns, gint64 start_ns, gint64 end_ns)
{
    gint64 start_us = start_ns / NS_PER_US;
    columns_add(columns, "start", start_us - columns->last_start_us);
    columns_add(columns, "duration", MAX(end_ns / NS_PER_US - start_us, 0));
    columns->last_start_us = start_us;
}

cJSON *columns_finish(Columns *columns)
{
    cJSON *json = cJSON_CreateObject();
    for (guint i = 0; i < columns->all->len; i++) {
        const struct column *column = &g_array_index(columns->all, struct column, i);
        column->cells->str[column->cells->len - 1] = ']';
        cJSON_AddRawToObject(json, column->name, column->cells->str);
        g_string_free(column->cells, TRUE);
    }
    cJSON_AddItemToObject(json, "texts", columns->texts);
    g_array_unref(columns->all);
    g_hash_table_unref(columns->text_places);
    g_free(columns);
    return json;
}
