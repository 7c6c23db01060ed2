/* The HTML report of one build. */
#pragma once
#include "analysis/answers.h"

gboolean report_write(const Answers *answers, const char *path, GError **error);
