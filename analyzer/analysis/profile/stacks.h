/* The stack model of a recorded build. */
#pragma once
#include "toolprof/profile.h"
#include "toolprof/trace.h"

/* Weights are microseconds and add up to the build's CPU time. A process's CPU time is shared out
 * among its samples; one that has none contributes it under its chain of programs alone. */
Profile *stacks_of_build(const Trace *trace);
