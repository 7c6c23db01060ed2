#include "rebuild.h"

void rebuild_spread(const Steps *steps, guint64 *marks)
{
    for (guint32 index = 0; index < steps_count(steps); index++) {
        const struct step *step = steps_at(steps, index);
        for (guint32 i = 0; i < step->edges.count; i++) {
            const struct step_edge *edge = steps_edge(steps, step->edges.first + i);
            if (edge->kind == EDGE_FILE)
                marks[index] |= marks[edge->from];
        }
        if (!rebuild_can_happen(step))
            marks[index] = 0;
    }
}
