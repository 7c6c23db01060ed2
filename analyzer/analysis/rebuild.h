/* What touching a file would rebuild: the steps that read it, and all that use their outputs in
 * turn. */
#pragma once
#include "steps/steps.h"

/* A configure run reads many files that never make it run again, and a command that leaves nothing
 * behind, such as a $(shell sed ...), runs every time anyway. */
static inline gboolean rebuild_can_happen(const struct step *step)
{
    return step->kind != STEP_CONFIGURE && step->kind != STEP_OTHER;
}

/* `marks` is by step. Each bit is one question, set on the steps that read its file; this spreads
 * it to all that would be rebuilt. So one pass over the edges answers 64 questions. */
void rebuild_spread(const Steps *steps, guint64 *marks);
