/* What lets the collector tell whether a file is still the one that the program ran. */
#pragma once
#include "toolprof/sample_log.h"

#define IDENTITY_FILE_START 4096 /* Linkers put the build id in the first page. */

/* Fills in the size, time and build id. `buffer` has IDENTITY_FILE_START bytes, aligned to 8. */
void identity_describe(struct log_mapping *mapping, const char *path, char *buffer);
