/* From the logs of one folder to a sealed trace with one host. */
#pragma once
#include "history.h"

/* Reads one log into the history, or says in its trace what is wrong with it. Returns whether
 * there is any use in keeping the file. */
gboolean assemble_log(History *history, Records *records, const char *path, GBytes *bytes);

/* Runs the later stages. `command` is NULL unless `record` ran the build. Rows keep their numbers
 * and the logs' clock until the caller seals the trace. */
void assemble_rows(History *history, const struct recorded_command *command);
