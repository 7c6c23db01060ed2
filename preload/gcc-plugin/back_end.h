/* Charges the time of optimising and generating code to passes and to functions. */
#pragma once
#include "gcc.h"

void back_end_start();

/* Charges the time since the last event to what was running then, and notes what runs now.
 * `function` may be NULL_TREE. */
void back_end_progress(tree function);
void back_end_pass_began();
