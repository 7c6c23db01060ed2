#include "text.h"

bool text_equal(const char *a, const char *b)
{
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

bool text_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), ending_length = strlen(ending);
    return length >= ending_length && text_equal(text + length - ending_length, ending);
}

const char *text_find(const char *text, size_t size, const char *part)
{
    size_t length = strlen(part);
    for (size_t at = 0; at + length <= size; at++)
        if (text[at] == part[0] && memcmp(text + at, part, length) == 0)
            return text + at;
    return NULL;
}

size_t text_count_words(char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

size_t text_span_until(const char *text, const char *stops)
{
    size_t length = 0;
    for (; text[length]; length++)
        for (const char *stop = stops; *stop; stop++)
            if (text[length] == *stop)
                return length;
    return length;
}

int64_t text_take_number(const char **text)
{
    uint64_t number = 0;
    while (**text == ' ' || **text == '\t')
        ++*text;
    while (**text >= '0' && **text <= '9')
        number = number * 10 + (uint64_t)(*(*text)++ - '0');
    return (int64_t)number;
}

struct text text_in(char *buffer, size_t room)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .room = room};
}

void text_add_bytes(struct text *text, const char *bytes, size_t size)
{
    if (size >= text->room - text->length) {
        text->overflowed = true;
        return;
    }
    memcpy(text->data + text->length, bytes, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_number(struct text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    text_add_bytes(text, digits + first, sizeof digits - first);
}
