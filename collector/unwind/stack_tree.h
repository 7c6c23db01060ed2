/* A tree of stacks in which each one occurs once. */
#pragma once
#include "toolprof/trace.h"

struct stack_tree {
    GArray *nodes; /* struct trace_stack */
    GHashTable *index;
};

/* `nodes` is empty. The tree takes a reference of its own. */
void stack_tree_init(struct stack_tree *tree, GArray *nodes);
void stack_tree_clear(struct stack_tree *tree);

/* The node for `function` called from the node `caller`, which may be TRACE_NO_ROW. */
guint32 stack_tree_child(struct stack_tree *tree, guint32 caller, guint32 function);
