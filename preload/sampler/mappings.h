/* Where the program's code lies, from /proc/self/maps. Each mapping is logged when first seen.
 *
 * Handlers on any thread read the table while one may be renewing it. What they read holds if
 * mappings_version() gave the same even number before and after. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

void mappings_init(void);

unsigned mappings_version(void);
bool mappings_hold_code(uintptr_t address);

struct range {
    uintptr_t start, size;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address - range.start < range.size;
}

/* A quick first test, which most of a stack's words fail: code lies in one of these two. */
struct range mappings_library_area(void); /* Also what will be loaded later. */
struct range mappings_program_area(void);

/* Whether `address` is in a library that was loaded since the table was made. */
bool mappings_lack_library(uintptr_t address);

enum mappings_doubt {
    DOUBT_NONE,
    DOUBT_POSSIBLE, /* Looked into less and less often while it leads to nothing. */
    DOUBT_CERTAIN,
};

/* Once for each sample. Reads the mappings again if there is reason to. */
void mappings_review(enum mappings_doubt doubt);

void mappings_after_unload(void);
void mappings_log_again(void); /* The log no longer knows them. */
void mappings_after_fork(void);
