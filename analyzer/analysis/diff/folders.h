/* Finds the folders that stand for each other in two builds of one project. */
#pragma once
#include "diff.h"

/* The paths, of either build, that hold its outputs or its sources where the other build has
 * them elsewhere. Longest first. */
GPtrArray *folders_that_moved(const struct diff_build builds[SIDES]);
