#include "progress.h"

#include "analysis/units.h"

#include <stdio.h>
#include <unistd.h>

#define QUIET_US G_USEC_PER_SEC
#define REDRAW_US (G_USEC_PER_SEC / 10)
#define ERASE_LINE "\r\033[K"

static gint64 next_draw_us;
static gboolean is_shown;

void progress_show(const char *activity, guint done, guint total)
{
    gint64 now_us = g_get_monotonic_time();
    if (!next_draw_us)
        next_draw_us = isatty(STDERR_FILENO) ? now_us + QUIET_US : G_MAXINT64;
    if (now_us < next_draw_us && !(is_shown && !total))
        return;
    next_draw_us = now_us + REDRAW_US;
    is_shown = TRUE;
    if (total)
        fprintf(stderr, ERASE_LINE "%s: %s of %s", activity, units_count(done).text,
                units_count(total).text);
    else
        fprintf(stderr, ERASE_LINE "%s…", activity);
}

void progress_hide(void)
{
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    is_shown = FALSE;
}
