/* What touching a file would rebuild: the steps that read it, and all that use their outputs in
 * turn. A configure run does not count: it reads many files that never make it run again. */
#pragma once
#include "steps/steps.h"

/* `marks` is by step. Each bit is one question, set on the steps that read its file; this spreads
 * it to all that would be rebuilt. So one pass over the edges answers 64 questions. */
void rebuild_spread(const Steps *steps, guint64 *marks);
