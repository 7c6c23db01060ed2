#include "report.h"

#include "costs.h"
#include "page.h"
#include "profile/flame.h"
#include "profile/graph_page.h"
#include "summary.h"

/* The data of the page's views: see viewer/report/view.ts. A function that has nothing to show
 * returns NULL, which leaves its view out. */
static const struct part {
    const char *name;
    cJSON *(*make)(const Answers *answers);
} parts[] = {
    {"summary", summary_json},
    {"stacks", flame_report_json},
    {"callgraph", graph_report_json},
    {"compiler", costs_report_part},
};

gboolean report_write(const Answers *answers, const char *path, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        g_autoptr(cJSON) data = part->make(answers);
        if (data)
            page_append_json(body, part->name, data);
    }
    g_autoptr(cJSON) data = cJSON_CreateObject();
    struct page page = {"report", answers->totals.command, body->str, data};
    return page_write(&page, path, error);
}
