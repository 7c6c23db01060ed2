/* The compilers' own timings in the summary, its JSON and the report. */
#pragma once
#include "analysis/answers.h"
#include "json.h"

void costs_print(const Answers *answers, FILE *stream);

/* Adds "compiler": the largest few of each kind, or null if there are no timings. */
void costs_add_json(const Answers *answers, cJSON *json);

/* The same with many more rows, or NULL. */
cJSON *costs_report_part(const Answers *answers);
