#include "stack_tree.h"

/* A key is the two halves of a node, held in the pointer itself. */
static guint hash_key(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

void stack_tree_init(struct stack_tree *tree, GArray *nodes)
{
    *tree = (struct stack_tree){g_array_ref(nodes), g_hash_table_new(hash_key, NULL)};
}

void stack_tree_clear(struct stack_tree *tree)
{
    g_array_unref(tree->nodes);
    g_hash_table_unref(tree->index);
}

guint32 stack_tree_child(struct stack_tree *tree, guint32 caller, guint32 function)
{
    gpointer key = GSIZE_TO_POINTER((guint64)caller << 32 | function), node;
    if (g_hash_table_lookup_extended(tree->index, key, NULL, &node))
        return GPOINTER_TO_UINT(node);
    g_hash_table_insert(tree->index, key, GUINT_TO_POINTER(tree->nodes->len));
    g_array_append_vals(tree->nodes, &(struct trace_stack){caller, function}, 1);
    return tree->nodes->len - 1;
}
