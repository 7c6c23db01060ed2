#include "profile_page.h"

#include "analysis/profile/jprof.h"
#include "analysis/units.h"
#include "flame.h"
#include "listing.h"
#include "output/page.h"

/* Scripts look for "Total hit count: N", so nothing may come between those words. */
static void append_total(GString *body, const Profile *profile)
{
    g_string_append_printf(body, "<p class=\"total\">Total hit count: %" G_GINT64_FORMAT "\n",
                           profile->weight);
    if (profile->unit == PROFILE_MICROSECONDS)
        g_string_append_printf(body,
                               "<span class=\"muted\">microseconds of CPU time, or %s</span>\n",
                               units_duration(profile->weight * NS_PER_US).text);
    g_string_append(body, "</p>\n");
}

static void append_report(GString *body, const struct profile_page *page, const Profile *whole,
                          guint32 owner)
{
    g_autoptr(Profile) cut = NULL;
    if (page->depth || owner != PROFILE_NO_ROW)
        cut = jprof_cut(whole, owner, page->depth ? page->depth : G_MAXUINT);
    const Profile *profile = cut ? cut : whole;
    append_total(body, profile);
    if (!profile->weight)
        return;

    g_autofree char *anchor = g_strdup_printf("r%u-", owner == PROFILE_NO_ROW ? 0 : owner);
    g_string_append_printf(body,
                           "<p><a href=\"#%sflat\">Flat profile</a> · "
                           "<a href=\"#%scalls\">Callers and callees</a></p>\n"
                           "<div data-stacks=\"%sstacks\"></div>\n",
                           anchor, anchor, anchor);
    g_autofree char *part = g_strconcat(anchor, "stacks", NULL);
    g_autoptr(cJSON) stacks = flame_json(profile);
    page_append_json(body, part, stacks);
    listing_append(body, profile, anchor);
}

gboolean profile_page_write(const struct profile_page *page, const Profile *profile,
                            const char *path, GError **error)
{
    g_autoptr(GString) body = g_string_new("<main>\n<h1>");
    page_append_text(body, page->title);
    g_string_append_printf(body, "</h1>\n%s", page->navigation ? page->navigation : "");
    for (guint i = 0; page->notes && i < page->notes->len; i++) {
        g_string_append(body, "<p class=\"notice\">Note: ");
        page_append_text(body, page->notes->pdata[i]);
        g_string_append(body, ".</p>\n");
    }

    guint threads = page->threads ? page->threads->len : 0;
    for (guint owner = 0; owner < threads; owner++) {
        g_string_append_printf(body, "<h2>Thread %d</h2>\n",
                               g_array_index(page->threads, gint32, owner));
        append_report(body, page, profile, owner);
    }
    if (!threads)
        append_report(body, page, profile, PROFILE_NO_ROW);
    g_string_append(body, "</main>");

    g_autoptr(cJSON) data = cJSON_CreateObject();
    struct page html = {"profile", page->title, body->str, data};
    return page_write(&html, path, error);
}
