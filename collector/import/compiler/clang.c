/* Reads the Chrome trace that LLVM's time profiler writes, for Clang and for lld.
 *
 * Events have a name, a detail and wall times, and nest only by those times. Any that were shorter
 * than the granularity are missing, so their time is part of what encloses them. */
#include "family.h"
#include "spans.h"
#include "unit.h"

#include "import/json_fields.h"
#include "toolprof/error.h"

#define SHORTEST_SPAN_NS NS_PER_MS

struct event {
    const char *name, *detail; /* Borrowed from the JSON. `detail` is never NULL. */
    gint64 thread, start_ns, end_ns;
    guint32 position; /* In the file, where inner events come before outer ones. */
};

enum role {
    ROLE_OTHER,
    ROLE_PARSE,
    ROLE_HEADER,
    ROLE_TEMPLATE,
    ROLE_PASS,
    ROLE_PASS_MANAGER, /* Runs passes; its own time is mostly that of passes too short to show. */
};

/* An event that encloses the one at hand. */
struct frame {
    gint64 end_ns;
    guint32 node; /* Its own or the nearest above, or TRACE_NO_ROW. */
    gboolean runs_passes;
    gboolean expects_function; /* The next detail inside it names a function. */
    gboolean is_in_function;
};

static gint64 time_of(const cJSON *object, const char *key)
{
    return unit_number(cJSON_GetObjectItemCaseSensitive(object, key), NS_PER_US, UNIT_LONGEST_NS);
}

/* Since Clang 19 a header is a "b" event, with the "e" that ends it straight after. */
static gboolean read_event(const cJSON *item, struct event *event)
{
    const char *phase = json_field_text(item, "ph");
    event->name = json_field_text(item, "name");
    event->detail = json_field_text(cJSON_GetObjectItemCaseSensitive(item, "args"), "detail");
    event->thread = unit_number(cJSON_GetObjectItemCaseSensitive(item, "tid"), 1, G_MAXUINT32);
    event->start_ns = time_of(item, "ts");
    event->end_ns = TRACE_UNKNOWN;
    if (g_str_equal(phase, "X") && time_of(item, "dur") >= 0)
        event->end_ns = event->start_ns + time_of(item, "dur");
    else if (g_str_equal(phase, "b") && g_str_equal(json_field_text(item->next, "ph"), "e"))
        event->end_ns = time_of(item->next, "ts");
    return event->start_ns >= 0 && event->end_ns >= event->start_ns &&
           !g_str_has_prefix(event->name, "Total ");
}

static int compare_events(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return a->position > b->position ? -1 : 1;
}

static enum role role_of(const char *name, const struct frame *outer)
{
    if (g_str_equal(name, "Source"))
        return ROLE_HEADER;
    if (g_str_equal(name, "InstantiateClass") || g_str_equal(name, "InstantiateFunction"))
        return ROLE_TEMPLATE;
    if (g_str_has_prefix(name, "PassManager<") || g_str_has_suffix(name, "PassAdaptor") ||
        g_str_equal(name, "ModuleInlinerWrapperPass") ||
        g_str_equal(name, "DevirtSCCRepeatedPass") || g_str_equal(name, "Optimizer") ||
        g_str_equal(name, "OptModule") || g_str_equal(name, "OptFunction"))
        return ROLE_PASS_MANAGER;
    if (outer->runs_passes || g_str_has_suffix(name, "Pass"))
        return ROLE_PASS;
    return g_str_has_prefix(name, "Parse") && !strchr(name, ' ') ? ROLE_PARSE : ROLE_OTHER;
}

/* The older pass manager names every event "RunPass", and the pass in its detail. */
static const char *pass_name(const struct event *event)
{
    gboolean is_legacy =
        g_str_equal(event->name, "RunPass") || g_str_equal(event->name, "RunLoopPass");
    return is_legacy ? event->detail : event->name;
}

/* The symbol of the function that the event works on, if it is the outermost to say. */
static const char *function_of(Unit *unit, const struct event *event, const struct frame *outer)
{
    gsize length = strlen(event->detail);
    if (outer->is_in_function || !length)
        return NULL;
    if (outer->expects_function || g_str_equal(event->name, "OptFunction"))
        return unit_keep(unit, event->detail);
    /* A group of functions that call each other, mostly of one: "(f)". */
    if (outer->runs_passes && event->detail[0] == '(' && event->detail[length - 1] == ')' &&
        !strchr(event->detail, ','))
        return g_string_chunk_insert_len(unit->text, event->detail + 1, (gssize)length - 2);
    return NULL;
}

static guint32 add_node(Unit *unit, guint32 parent, enum trace_cost_kind kind, const char *name,
                        const struct event *event)
{
    struct unit_node node = {parent, kind, name, 1, event->end_ns - event->start_ns};
    if (parent != TRACE_NO_ROW)
        unit_node(unit, parent)->self_ns = MAX(unit_node(unit, parent)->self_ns - node.self_ns, 0);
    return g_array_append_val(unit->nodes, node)->len - 1;
}

static guint32 node_of(Unit *unit, const struct event *event, enum role role, guint32 parent)
{
    switch (role) {
    case ROLE_HEADER:
        return add_node(unit, parent, COST_HEADER, unit_keep(unit, event->detail), event);
    case ROLE_TEMPLATE: {
        g_autoptr(GString) family = g_string_new(NULL);
        family_of_instance(event->detail, family);
        return add_node(unit, parent, COST_TEMPLATE, unit_keep(unit, family->str), event);
    }
    case ROLE_PASS:
        return add_node(unit, parent, COST_PASS, unit_keep(unit, pass_name(event)), event);
    case ROLE_PASS_MANAGER:
        return add_node(unit, parent, COST_PASS, NULL, event);
    default:
        return parent;
    }
}

static void add_span(Unit *unit, const struct event *event, enum role role, const char *function)
{
    static const char *const categories[] = {
        [ROLE_OTHER] = CATEGORY_PHASE,   [ROLE_PARSE] = CATEGORY_PARSE,
        [ROLE_HEADER] = CATEGORY_HEADER, [ROLE_TEMPLATE] = CATEGORY_TEMPLATE,
        [ROLE_PASS] = CATEGORY_PASS,     [ROLE_PASS_MANAGER] = CATEGORY_PHASE,
    };
    gboolean is_plumbing = (role == ROLE_PASS_MANAGER && !g_str_equal(event->name, "Optimizer")) ||
                           g_str_has_prefix(event->name, "Execute") ||
                           g_str_equal(event->name, "ParseDeclarationOrFunctionDefinition");
    struct unit_span span = {function, CATEGORY_FUNCTION, event->start_ns, event->end_ns};
    if (function)
        g_array_append_val(unit->spans, span);
    if (is_plumbing)
        return;

    span.category = categories[role];
    g_autofree char *described = g_strjoin(" ", event->name, event->detail, NULL);
    if (role == ROLE_PASS)
        span.name = unit_keep(unit, pass_name(event));
    else if (role == ROLE_OTHER || !*event->detail)
        span.name = unit_keep(unit, g_strchomp(described));
    else
        span.name = unit_keep(unit, event->detail);
    g_array_append_val(unit->spans, span);
}

/* Returns the frame of the event. */
static struct frame add_event(Unit *unit, struct event event, const struct frame *outer,
                              gboolean is_on_main_thread)
{
    enum role role = role_of(event.name, outer);
    event.end_ns = MIN(event.end_ns, outer->end_ns);

    const char *function = function_of(unit, &event, outer);
    if (function)
        add_node(unit, TRACE_NO_ROW, COST_FUNCTION, function, &event);
    if (is_on_main_thread && event.end_ns - event.start_ns >= SHORTEST_SPAN_NS)
        add_span(unit, &event, role, function);

    /* Parsing must not cut short a header that begins in it, so it encloses nothing. */
    return (struct frame){
        .end_ns = role == ROLE_PARSE ? event.start_ns : event.end_ns,
        .node = node_of(unit, &event, role, outer->node),
        .runs_passes = role == ROLE_PASS || role == ROLE_PASS_MANAGER,
        .expects_function = g_str_has_suffix(event.name, "ToFunctionPassAdaptor") ||
                            (outer->expects_function && role == ROLE_PASS_MANAGER),
        .is_in_function = function || outer->is_in_function,
    };
}

static void add_events(Unit *unit, const GArray *events, gint64 main_thread)
{
    const struct frame outermost = {G_MAXINT64, TRACE_NO_ROW};
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    g_array_append_val(frames, outermost);
    gint64 busy_until_ns = 0;
    for (guint i = 0; i < events->len; i++) {
        const struct event *event = &g_array_index(events, struct event, i);
        if (i && event->thread != event[-1].thread) {
            g_array_set_size(frames, 1);
            busy_until_ns = 0;
        }
        while (g_array_index(frames, struct frame, frames->len - 1).end_ns <= event->start_ns)
            g_array_set_size(frames, frames->len - 1);

        gint64 new_ns = MAX(event->end_ns - MAX(event->start_ns, busy_until_ns), 0);
        unit->thread_wall_ns = MIN(unit->thread_wall_ns + new_ns, UNIT_LONGEST_NS);
        busy_until_ns = MAX(busy_until_ns, event->end_ns);

        struct frame frame =
            add_event(unit, *event, &g_array_index(frames, struct frame, frames->len - 1),
                      event->thread == main_thread);
        g_array_append_val(frames, frame);
    }
}

gboolean unit_read_clang(Unit *unit, const cJSON *json, GError **error)
{
    const cJSON *items = cJSON_GetObjectItem(json, "traceEvents");
    if (!cJSON_IsArray(items))
        return error_fail(error, "it is not a compiler's time trace");
    unit->began_unix_ns =
        unit_number(cJSON_GetObjectItem(json, "beginningOfTime"), NS_PER_US, G_MAXINT64 / 2);

    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct event));
    gint64 main_thread = 0; /* The one that ends last. */
    for (const cJSON *item = items->child; item; item = item->next) {
        struct event event = {.position = events->len};
        if (!read_event(item, &event))
            continue;
        g_array_append_val(events, event);
        if (event.end_ns > unit->length_ns) {
            unit->length_ns = event.end_ns;
            main_thread = event.thread;
        }
    }
    g_array_sort(events, compare_events);
    add_events(unit, events, main_thread);
    return TRUE;
}
