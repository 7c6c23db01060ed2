/* Runs the build as if the shell had: same descriptors, limits, signal dispositions and mask. */
#pragma once
#include "toolprof/collect.h"

/* Exit statuses as env(1) gives them. */
#define EXIT_CANNOT_RECORD 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

/* Runs command->argv through `launcher`, waits for it alone and fills in the rest of `command`.
 * Returns 0, or one of the statuses above with `error` set. */
int build_run(const char *launcher, char **environment, struct recorded_command *command,
              GError **error);

/* Its exit status, or 128 and its signal. */
int build_shell_status(const struct recorded_command *command);

/* Returns the build's exit status, or dies of the signal that it died of. */
int build_end_likewise(const struct recorded_command *command);
