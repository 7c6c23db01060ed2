/* With TOOLPROF_COMPILER_TRACES=1, asks compilers for their own timings. This is the one place
 * where the shim adds to a command, and in any doubt it adds nothing and leaves a note of why. */
#pragma once
#include "launch.h"

/* The memory that compiler_traces_prepare() needs: 0 unless timings were asked for. */
size_t compiler_traces_room(const struct launch *launch);

/* Call it last in preparing a launch. It may point `real_argv` or `real_envp` into `memory`. */
void compiler_traces_prepare(struct launch *launch, char *memory);

/* If the host is about to create the timings that we asked for, opens them in the log folder
 * instead and returns the descriptor. Otherwise -1. */
int compiler_traces_open(const char *path, int flags);
