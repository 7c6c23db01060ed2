/* A call graph as JSON, as a page of its own and as a view of the report. */
#pragma once
#include "analysis/answers.h"
#include "output/json.h"
#include "toolprof/call_graph.h"

cJSON *graph_json(const CallGraph *graph);

/* Cuts `graph` down to what can be laid out. Without Graphviz, the page has the lists alone, and
 * there is a warning. The path "-" is standard output. */
gboolean graph_page_write(CallGraph *graph, const char *title, const char *path, GError **error);

cJSON *graph_report_json(const Answers *answers);
