#include "thinning.h"

#define BUDGET 1000000
#define NEVER_THINNED (BUDGET / 4) /* Fewer are too few to tell what is to come. */
#define LEAST_ROOM (BUDGET / 16.0)
#define FEWEST_IN_A_PROGRAM 8
#define MOST_IN_A_PROGRAM (BUDGET / 4)

guint thinning_stride(const struct thinning *thinning)
{
    if (thinning->taken < NEVER_THINNED)
        return 1;
    double expected =
        (double)thinning->taken / thinning->logs_read * (thinning->logs - thinning->logs_read);
    double room = MAX(BUDGET - (double)thinning->unwound, LEAST_ROOM);
    return 1 + (guint)MIN(expected / room, G_MAXINT);
}

guint thinning_stride_for(guint stride, guint samples)
{
    return MAX(MIN(stride, samples / FEWEST_IN_A_PROGRAM), 1 + samples / MOST_IN_A_PROGRAM);
}
