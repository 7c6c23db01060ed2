/* The family of a template instance, as the GCC plugin would name it. */
#pragma once
#include <glib.h>

/* Sets `family` to `text` without template arguments and parameters:
 * "std::vector<int>::emplace_back<int &>" gives "std::vector::emplace_back". */
void family_of_instance(const char *text, GString *family);
