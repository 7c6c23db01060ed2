#include "family.h"

/* Longer ones first. */
static const char *const operator_symbols[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                               "<=",  ">=",  "->",  "()",  "<",  ">"};

static const char *const named_operators[] = {" new", " delete", " co_await"};

/* Returns what follows the "<...>" or "(...)" that `text` begins with. */
static const char *skip_brackets(const char *text)
{
    int angles = 0, parentheses = 0;
    do {
        if (text[0] == '\'' && text[1] && text[2] == '\'')
            text += 2;
        else if (text[0] == '-' && text[1] == '>')
            text++;
        else if (*text == '(' || *text == ')')
            parentheses += *text == '(' ? 1 : -1;
        else if (!parentheses && (*text == '<' || *text == '>'))
            angles += *text == '<' ? 1 : -1;
        text++;
    } while (*text && (angles > 0 || parentheses > 0));
    return text;
}

/* `text` follows the word "operator". Copies what would otherwise be taken for brackets. */
static const char *copy_operator(const char *text, GString *family)
{
    if (*text == ' ') {
        for (gsize i = 0; i < G_N_ELEMENTS(named_operators); i++)
            if (g_str_has_prefix(text, named_operators[i]))
                return text;
        g_string_append(family, " (conversion)");
        return text + strlen(text);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(operator_symbols); i++) {
        const char *symbol = operator_symbols[i];
        gsize length = strlen(symbol);
        /* What follows must be arguments or nothing: "operator<<int>" is a less-than. */
        if (strncmp(text, symbol, length) == 0 && strchr("<(", text[length])) {
            g_string_append(family, symbol);
            return text + length;
        }
    }
    return text;
}

void family_of_instance(const char *text, GString *family)
{
    g_string_truncate(family, 0);
    while (*text) {
        gboolean begins_name = !family->len || family->str[family->len - 1] == ':';
        if (begins_name && strncmp(text, "operator", strlen("operator")) == 0) {
            g_string_append(family, "operator");
            text = copy_operator(text + strlen("operator"), family);
        } else if (*text == '<' || *text == '(') {
            const char *namespace = "(anonymous namespace)";
            if (begins_name && *text == '(')
                g_string_append(family, strncmp(text, namespace, strlen(namespace)) == 0
                                            ? namespace
                                            : "(anonymous class)");
            text = skip_brackets(text);
        } else {
            g_string_append_c(family, *text++);
        }
    }
}
