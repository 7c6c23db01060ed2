#include "report.h"

#include "page.h"
#include "summary.h"

gboolean report_write(const Answers *answers, const char *path, GError **error)
{
    g_autoptr(cJSON) data = summary_json(answers);
    struct page page = {.bundle = "report", .title = answers->totals.command, .data = data};
    return page_write(&page, path, error);
}
