#include "report.h"

#include "costs.h"
#include "page.h"
#include "profile/flame.h"
#include "profile/graph_page.h"
#include "report/parts.h"
#include "summary.h"

#define LOADING                                                                                    \
    "<p id=\"loading\" aria-busy=\"true\">Opening the report…"                                   \
    "<noscript> It needs JavaScript; <code>toolprof summary</code> does not.</noscript></p>\n"

/* The data of the page's views: see viewer/report/view.ts. A function that has nothing to show
 * returns NULL, which leaves its view out. */
static const struct part {
    const char *name;
    cJSON *(*make)(const Answers *answers);
} parts[] = {
    /* clang-format off */
    {"processes", report_processes},
    {"spans", report_spans},
    {"steps", report_steps},
    {"edges", report_edges},
    {"rebuilds", report_headers},
    {"summary", summary_brief_json},
    {"stacks", flame_report_json},
    {"callgraph", graph_report_json},
    {"compiler", costs_report_part},
    /* clang-format on */
};

gboolean report_write(const Answers *answers, const char *path, GError **error)
{
    g_autoptr(GString) body = g_string_new(LOADING);
    for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        g_autoptr(cJSON) data = part->make(answers);
        if (data)
            page_append_json(body, part->name, data);
    }
    report_append_commands(answers, body);
    g_autoptr(cJSON) data = report_overview(answers);
    struct page page = {"report", answers->totals.command, body->str, data};
    return page_write(&page, path, error);
}
