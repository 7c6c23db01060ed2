/* The data of viewer/profile/stacks.ts, which draws flame graphs and tables of functions. */
#pragma once
#include "analysis/answers.h"
#include "output/json.h"

/* Of bounded size, however large the profile. */
cJSON *flame_json(const Profile *profile);

/* The report's part: the build's stacks, each with its process and phase. */
cJSON *flame_report_json(const Answers *answers, guint most_samples);
