/* The phases in the summary and its JSON. */
#pragma once
#include "analysis/answers.h"
#include "output/json.h"

void phases_print(const Answers *answers, FILE *stream);
void phases_add_json(const Answers *answers, cJSON *summary);
