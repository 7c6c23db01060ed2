/* One self-contained HTML file: a viewer bundle and the data that it draws. */
#pragma once
#include "json.h"

struct page {
    const char *bundle; /* NAME of viewer/pages/NAME.ts. */
    const char *title;  /* Text. */
    const char *body;   /* Markup that is there without scripts, already escaped. May be NULL. */
    const cJSON *data;  /* What pageData() gives the bundle. */
};

/* The path "-" is standard output. */
gboolean page_write(const struct page *page, const char *path, GError **error);

/* Appends recorded text to markup. */
void page_append_text(GString *markup, const char *text);

/* Appends further data to markup, for partJson() to unpack when it is needed. */
void page_append_json(GString *markup, const char *name, const cJSON *data);
