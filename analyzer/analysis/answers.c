#include "answers.h"

Answers *answers_find(const Trace *trace)
{
    Answers *answers = g_new0(Answers, 1);
    answers->trace = trace;
    totals_find(trace, &answers->totals);
    phases_find(trace, &answers->phases);
    gaps_find(trace, &answers->gaps);
    costs_find(trace, &answers->costs);
    return answers;
}

void answers_free(Answers *answers)
{
    costs_clear(&answers->costs);
    gaps_clear(&answers->gaps);
    phases_clear(&answers->phases);
    totals_clear(&answers->totals);
    g_free(answers);
}
