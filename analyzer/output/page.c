#include "page.h"

#include "toolprof/file.h"

#include <gio/gio.h>

void page_append_text(GString *markup, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(markup, escaped);
}

static void append_bundle(GString *html, const char *bundle, const char *extension)
{
    g_autofree char *path = g_strdup_printf("/toolprof/%s.%s", bundle, extension);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_string_append(html, g_bytes_get_data(bytes, NULL));
}

/* With no "<" in it, nothing in the data can end its element or open a comment. */
static void append_data(GString *html, const cJSON *data)
{
    g_autofree char *json = cJSON_PrintUnformatted(data);
    for (const char *byte = json; *byte; byte++) {
        if (*byte == '<')
            g_string_append(html, "\\u003c");
        else
            g_string_append_c(html, *byte);
    }
}

gboolean page_write(const struct page *page, const char *path, GError **error)
{
    g_autoptr(GString) html =
        g_string_new("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
                     "<link rel=\"icon\" href=\"data:,\">\n<title>");
    page_append_text(html, page->title);
    g_string_append(html, "</title>\n<style>");
    append_bundle(html, page->bundle, "css");
    g_string_append_printf(html, "</style>\n<body>\n%s\n", page->body ? page->body : "");
    g_string_append(html, "<script id=\"data\" type=\"application/json\">");
    append_data(html, page->data);
    g_string_append(html, "</script>\n<script>");
    append_bundle(html, page->bundle, "js");
    g_string_append(html, "</script>\n</body>\n</html>\n");
    return file_write(path, html->str, html->len, error);
}
