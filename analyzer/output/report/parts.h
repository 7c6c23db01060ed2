/* The data of the overview, the timeline and the tables. viewer/report/data/ reads it. */
#pragma once
#include "analysis/answers.h"
#include "output/json.h"

cJSON *report_overview(const Answers *answers);
cJSON *report_processes(const Answers *answers);
cJSON *report_spans(const Answers *answers);
cJSON *report_steps(const Answers *answers);
cJSON *report_edges(const Answers *answers);
cJSON *report_headers(const Answers *answers); /* NULL if there are none. */

/* Appends the full commands, in as many parts as they need and the page has room for. */
void report_append_commands(const Answers *answers, GString *markup);
