/* Amounts as people read them. The text is returned by value, so that it needs no freeing:
 *
 *     printf("%s", units_duration(ns).text); */
#pragma once
#include <glib.h>

struct amount {
    char text[32];
};

struct amount units_duration(gint64 ns);                /* "12 ms", "3.4 s", "2m 05s" */
struct amount units_bytes(gint64 bytes);                /* "310 MiB" */
struct amount units_count(gint64 count);                /* "4,322" */
struct amount units_percent(gint64 part, gint64 whole); /* "37%", "<1%" */
