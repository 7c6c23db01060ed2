#include "names.h"

namespace
{

const unsigned DEEPEST_SCOPE = 32;

vec<char> text;

void append(const char *part, unsigned length)
{
    unsigned before = text.length();
    text.safe_grow(before + length);
    memcpy(text.address() + before, part, length);
}

void append(const char *part)
{
    append(part, strlen(part));
}

tree identifier_of(tree entity)
{
    return TYPE_P(entity) ? TYPE_IDENTIFIER(entity) : DECL_NAME(entity);
}

tree scope_of(tree entity)
{
    tree scope = TYPE_P(entity) ? TYPE_CONTEXT(entity) : DECL_CONTEXT(entity);
    bool is_named = scope && (TYPE_P(scope) || DECL_P(scope));
    return is_named && TREE_CODE(scope) != TRANSLATION_UNIT_DECL ? scope : NULL_TREE;
}

/* The C++ front end calls these "__ct ", "__dt " and "__conv_op ". */
bool append_special_member(tree entity, tree identifier)
{
    if (!current_instantiation || TREE_CODE(entity) != FUNCTION_DECL)
        return false;
    if (IDENTIFIER_CONV_OP_P(identifier)) {
        append("operator (conversion)");
        return true;
    }
    tree scope = scope_of(entity);
    tree class_name = scope ? identifier_of(scope) : NULL_TREE;
    if (!IDENTIFIER_CDTOR_P(identifier) || !class_name || IDENTIFIER_ANON_P(class_name))
        return false;
    append(IDENTIFIER_DTOR_P(identifier) ? "~" : "");
    append(IDENTIFIER_POINTER(class_name), IDENTIFIER_LENGTH(class_name));
    return true;
}

void append_own_name(tree entity)
{
    tree identifier = identifier_of(entity);
    if (!identifier || IDENTIFIER_ANON_P(identifier))
        append(TREE_CODE(entity) == NAMESPACE_DECL ? "(anonymous namespace)" : "(anonymous class)");
    else if (!append_special_member(entity, identifier))
        append(IDENTIFIER_POINTER(identifier), IDENTIFIER_LENGTH(identifier));
}

/* As Clang does, leave out inline namespaces such as std::__cxx11. */
bool is_shown(tree scope)
{
    if (TREE_CODE(scope) != NAMESPACE_DECL)
        return true;
    bool is_global = DECL_NAME(scope) && id_equal(DECL_NAME(scope), "::");
    return !is_global && !DECL_NAMESPACE_INLINE_P(scope);
}

} // namespace

Name names_qualified(tree entity)
{
    tree path[DEEPEST_SCOPE];
    unsigned depth = 0;
    for (; entity && depth < DEEPEST_SCOPE; entity = scope_of(entity))
        if (is_shown(entity))
            path[depth++] = entity;

    text.truncate(0);
    while (depth--) {
        append_own_name(path[depth]);
        append(depth ? "::" : "");
    }
    text.safe_push('\0');
    return ledger_name(text.address());
}

Name names_symbol(tree function)
{
    if (!DECL_ASSEMBLER_NAME_SET_P(function))
        return 0;
    const char *symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(function));
    return ledger_name(symbol + (symbol[0] == '*')); /* The star marks a name given by asm(). */
}
