/* The stretches of a compile that are shown under its bar on the timeline. */
#pragma once
#include "unit.h"

#define CATEGORY_PHASE "phase"
#define CATEGORY_HEADER "header"
#define CATEGORY_TEMPLATE "template"
#define CATEGORY_PARSE "parse"       /* A class or the body of a function. */
#define CATEGORY_FUNCTION "function" /* Optimising one. A unit names it by its symbol. */
#define CATEGORY_PASS "pass"

/* Gives `process` the unit's longest spans, at most `most` and all properly nested. Reorders the
 * unit's. */
void spans_attach(Trace *trace, struct trace_process *process, Unit *unit, guint most);

/* Whether the unit's clock says that it ran while `process` did. */
gboolean spans_fit_process(const Trace *trace, const struct trace_process *process,
                           const Unit *unit);
