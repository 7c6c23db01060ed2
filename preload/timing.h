/* TOOLPROF=2: a line on standard error for each program, with the time that it took. */
#pragma once
#include <stdint.h>

void timing_start(const char *name, int64_t start_ns); /* Does nothing at any other level. */

/* Prints the line, once. Call it at the end, and before the program closes standard error. */
void timing_print(void);
