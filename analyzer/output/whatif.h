#pragma once
#include "analysis/whatif.h"
#include "json.h"

void whatif_print(const Steps *steps, const struct whatif_question *question,
                  const struct whatif *answer, FILE *stream);
cJSON *whatif_json(const Steps *steps, const struct whatif *answer);
