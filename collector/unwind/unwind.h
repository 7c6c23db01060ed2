/* Turns the sampler's records into the stacks of a trace, on every core. */
#pragma once
#include "../logs/history.h"

/* Reads the logs of the sampled images again. Call it once they have their rows, and before the
 * trace is sealed. `progress` may be NULL. */
void unwind_history(History *history, CollectProgress *progress);
