/* Strings, without the C library. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h> /* For memcpy, memmove, memset, memcmp and strlen, which runtime.c defines. */

bool text_equal(const char *a, const char *b);
const char *text_after(const char *text, const char *prefix); /* NULL if it does not start so. */
bool text_ends_with(const char *text, const char *ending);
const char *text_find(const char *text, size_t size, const char *part); /* Or NULL. */
size_t text_count_words(char *const *list); /* Up to its NULL; NULL is an empty list. */
const char *text_base_name(const char *path);
size_t text_span_until(const char *text, const char *stops); /* As strcspn. */
/* Skips blanks, then reads digits; moves `*text` past them. */
int64_t text_take_number(const char **text);

/* A string being built in a buffer. It always ends in NUL; what does not fit sets `overflowed`. */
struct text {
    char *data;
    size_t length, room;
    bool overflowed;
};

struct text text_in(char *buffer, size_t room);
void text_add_bytes(struct text *text, const char *bytes, size_t size);
void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uint64_t number);
