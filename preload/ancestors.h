/* A program below two static ones has a parent that nobody recorded. It finds its own way up. */
#pragma once
#include "writer.h"

/* Adds a LOG_ANCESTOR for each process above this one that was started with the shim in its
 * environment, up to the first that has a log. */
void ancestors_record(struct writer *writer);
