/* Graphviz gets numbered boxes of fixed sizes and no recorded text. The page draws the text in a
 * font of even width, so that counting letters gives the size of a box. */
#include "graph_layout.h"

#include "analysis/profile/names.h"
#include "output/json.h"
#include "toolprof/error.h"
#include "toolprof/graphviz.h"

#define POINTS_PER_INCH 72.0
#define LETTER_POINTS 7.3
#define LINE_POINTS 15.0
#define PADDING_POINTS 12.0
#define MOST_LETTERS 32

/* A name that is too long loses its outer scopes first, and then its end. */
static cJSON *name_line(const struct graph_node *node)
{
    g_autofree char *name = node->is_program ? g_strdup(node->label) : name_short(node->label);
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(name, -1), "\n\t", ' ');
    const char *text = valid;
    for (gsize scope = strcspn(text, ":<(");
         g_str_has_prefix(text + scope, "::") && g_utf8_strlen(text, -1) > MOST_LETTERS;
         scope = strcspn(text, ":<("))
        text += scope + 2;
    if (g_utf8_strlen(text, -1) <= MOST_LETTERS)
        return json_text(text);
    g_autofree char *start = g_utf8_substring(text, 0, MOST_LETTERS - 1);
    g_autofree char *cut = g_strconcat(start, "…", NULL);
    return json_text(cut);
}

static cJSON *box_lines(const struct graph_node *node)
{
    cJSON *lines = cJSON_CreateArray();
    cJSON_AddItemToArray(lines, name_line(node));

    g_autoptr(GString) figures = g_string_new(NULL);
    if (node->total_percent >= 0)
        g_string_append_printf(figures, "%.2f%% ", node->total_percent);
    if (node->self_percent >= 0)
        g_string_append_printf(figures, "(%.2f%%) ", node->self_percent);
    if (node->calls >= 0)
        g_string_append_printf(figures, "%" G_GINT64_FORMAT "×", node->calls);
    if (figures->len)
        cJSON_AddItemToArray(lines, json_text(g_strchomp(figures->str)));
    return lines;
}

static void add_box(cJSON *boxes, const struct graph_node *node, guint row, GString *dot)
{
    cJSON *lines = box_lines(node);
    double letters = 0;
    for (const cJSON *line = lines->child; line; line = line->next)
        letters = MAX(letters, (double)g_utf8_strlen(line->valuestring, -1));
    double width = letters * LETTER_POINTS + PADDING_POINTS;
    double height = cJSON_GetArraySize(lines) * LINE_POINTS + PADDING_POINTS / 2;
    cJSON *box = json_append_object(boxes);
    cJSON_AddItemToObject(box, "lines", lines);
    cJSON_AddNumberToObject(box, "width", (int)width);
    cJSON_AddNumberToObject(box, "height", (int)height);
    g_string_append_printf(dot, "%u [width=%.3f, height=%.3f]\n", row, width / POINTS_PER_INCH,
                           height / POINTS_PER_INCH);
}

/* The numbers of an attribute such as "61,91 70,80". */
static cJSON *numbers_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    cJSON *numbers = cJSON_CreateArray();
    for (char *end = NULL; text && *text; text = *end ? end + 1 : end)
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber((int)g_ascii_strtod(text, &end)));
    return numbers;
}

static void add_pair(cJSON *to, const char *x_key, const char *y_key, cJSON *numbers, int first)
{
    cJSON_AddItemToObject(to, x_key, cJSON_DetachItemFromArray(numbers, first));
    cJSON_AddItemToObject(to, y_key, cJSON_DetachItemFromArray(numbers, first));
    cJSON_Delete(numbers);
}

/* Graphviz lists nodes in the order given, and edges in its own. */
static void add_places(cJSON *layout, const cJSON *placed, guint edge_count)
{
    add_pair(layout, "width", "height", numbers_of(placed, "bb"), 2);
    cJSON *box = cJSON_GetObjectItem(layout, "boxes")->child;
    const cJSON *objects = cJSON_GetObjectItem(placed, "objects");
    for (const cJSON *node = objects ? objects->child : NULL; node && box;
         node = node->next, box = box->next)
        add_pair(box, "x", "y", numbers_of(node, "pos"), 0);

    g_autofree const cJSON **by_row = g_new0(const cJSON *, edge_count + 1);
    const cJSON *edges = cJSON_GetObjectItem(placed, "edges");
    for (const cJSON *edge = edges ? edges->child : NULL; edge; edge = edge->next) {
        const char *id = cJSON_GetStringValue(cJSON_GetObjectItem(edge, "id"));
        guint64 row = id ? g_ascii_strtoull(id, NULL, 10) : edge_count;
        by_row[MIN(row, edge_count)] = edge;
    }
    cJSON *curves = cJSON_AddArrayToObject(layout, "curves");
    for (guint row = 0; row < edge_count; row++)
        cJSON_AddItemToArray(curves, numbers_of(by_row[row], "pos"));
}

cJSON *graph_layout(const CallGraph *graph, GError **error)
{
    g_autoptr(cJSON) layout = cJSON_CreateObject();
    cJSON *boxes = cJSON_AddArrayToObject(layout, "boxes");
    g_autoptr(GString) dot =
        g_string_new("digraph {\ngraph [nodesep=0.2, ranksep=0.45, nslimit=4, mclimit=0.5]\n"
                     "node [shape=box, fixedsize=true, label=\"\"]\nedge [dir=none]\n");
    for (guint row = 0; row < graph->nodes->len; row++)
        add_box(boxes, graph_node(graph, row), row, dot);
    for (guint row = 0; row < graph->edges->len; row++) {
        const struct graph_edge *edge = graph_edge(graph, row);
        g_string_append_printf(dot, "%u -> %u [id=%u, weight=%d]\n", edge->caller, edge->callee,
                               row, 1 + (int)CLAMP(edge->total_percent / 4, 0, 25));
    }
    g_autofree char *output = graphviz_run("json0", g_string_append(dot, "}\n")->str, error);
    if (!output)
        return NULL;
    g_autoptr(cJSON) placed = cJSON_Parse(output);
    if (!cJSON_HasObjectItem(placed, "bb")) {
        error_fail(error, "Graphviz gave no layout");
        return NULL;
    }
    add_places(layout, placed, graph->edges->len);
    return g_steal_pointer(&layout);
}
