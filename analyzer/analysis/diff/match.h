/* Pairs the steps of two builds. */
#pragma once
#include "neutral.h"

/* Sets partners[side][step] to the same step of the other build, or to NO_STEP. */
void match_steps(const struct diff_build builds[SIDES], Neutral *neutral, guint32 *partners[SIDES]);
