/* How many of a build's samples are unwound.
 *
 * A compiler's stacks seldom repeat, so each sample adds several nodes to the trace, and a build of
 * many CPU-hours has tens of millions. A million give the same shares. Beyond that, one sample is
 * drawn from each run of `stride`, and stands for them all. */
#pragma once
#include <glib.h>

struct thinning {
    guint logs, logs_read;
    guint64 taken, unwound; /* The samples in those that were read. */
};

/* For the logs that are still to come, if they are like those that were read. At least 1. */
guint thinning_stride(const struct thinning *thinning);

/* That of one program, which keeps a few samples however short it is, and not too many. */
guint thinning_stride_for(guint stride, guint samples);
