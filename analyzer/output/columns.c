#include "columns.h"

/* A number's lowest digit comes first. Neither run of 32 letters has a quote or a backslash. */
#define DIGIT_BITS 5
#define INNER_ZERO '<'
#define LAST_ZERO ']'

/* The cell of a text is one of these, or else its place in the column's texts, from 1. */
#define NO_TEXT (-1)
#define NEXT_TEXT 0

struct column {
    const char *name;
    GString *cells;
    cJSON *texts; /* These two are NULL in a column of numbers. */
    GHashTable *text_places;
};

struct columns {
    GArray *all; /* struct column */
    gint64 last_start_us;
};

Columns *columns_new(void)
{
    Columns *columns = g_new0(Columns, 1);
    columns->all = g_array_new(FALSE, FALSE, sizeof(struct column));
    return columns;
}

static struct column *column_named(Columns *columns, const char *name)
{
    for (guint i = 0; i < columns->all->len; i++) {
        struct column *column = &g_array_index(columns->all, struct column, i);
        if (*column->name == *name && (column->name == name || g_str_equal(column->name, name)))
            return column;
    }
    struct column added = {.name = name, .cells = g_string_new("\"")};
    g_array_append_val(columns->all, added);
    return &g_array_index(columns->all, struct column, columns->all->len - 1);
}

/* 0, -1, 1, -2... are written as 0, 1, 2, 3... */
static void add_cell(struct column *column, gint64 value)
{
    guint64 rest = value < 0 ? ~(guint64)value * 2 + 1 : (guint64)value * 2;
    for (; rest >> DIGIT_BITS; rest >>= DIGIT_BITS)
        g_string_append_c(column->cells, (char)(INNER_ZERO + rest % (1 << DIGIT_BITS)));
    g_string_append_c(column->cells, (char)(LAST_ZERO + rest));
}

void columns_add(Columns *columns, const char *name, gint64 value)
{
    add_cell(column_named(columns, name), value);
}

void columns_add_text(Columns *columns, const char *name, const char *text)
{
    struct column *column = column_named(columns, name);
    if (!column->texts) {
        column->texts = cJSON_CreateArray();
        column->text_places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    if (!text) {
        add_cell(column, NO_TEXT);
        return;
    }
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(column->text_places, text));
    add_cell(column, place);
    if (place == NEXT_TEXT) {
        place = g_hash_table_size(column->text_places) + 1;
        g_hash_table_insert(column->text_places, g_strdup(text), GUINT_TO_POINTER(place));
        cJSON_AddItemToArray(column->texts, json_text(text));
    }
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
    cJSON *texts = cJSON_AddObjectToObject(json, "texts");
    for (guint i = 0; i < columns->all->len; i++) {
        const struct column *column = &g_array_index(columns->all, struct column, i);
        cJSON_AddRawToObject(json, column->name, g_string_append_c(column->cells, '"')->str);
        g_string_free(column->cells, TRUE);
        if (column->texts) {
            cJSON_AddItemToObject(texts, column->name, column->texts);
            g_hash_table_unref(column->text_places);
        }
    }
    g_array_unref(columns->all);
    g_free(columns);
    return json;
}
