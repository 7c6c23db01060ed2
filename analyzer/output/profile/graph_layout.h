/* Has Graphviz place the boxes and curves of a call graph. */
#pragma once
#include "toolprof/call_graph.h"

#include <cJSON.h>

/* {width, height, boxes: [{x, y, width, height, lines}], curves: [[x, y, x, y, ...]]}, with a box
 * for each node and a curve for each edge. Boxes give their centres; a curve is the control points
 * of a cubic spline; y grows upward. On failure, returns NULL and sets `error`. */
cJSON *graph_layout(const CallGraph *graph, GError **error);
