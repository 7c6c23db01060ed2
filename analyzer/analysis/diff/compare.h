/* How the command and the inputs of one step differ between two builds. */
#pragma once
#include "neutral.h"

/* Fills the flags, inputs and detail of a change from its steps, of which one may be NULL. */
void compare_steps(const struct diff_build builds[SIDES], Neutral *neutral,
                   struct diff_change *change);

void compare_clear(struct diff_change *change);
