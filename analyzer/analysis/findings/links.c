/* A link's time is of two sorts. A faster linker shortens the linking, but not the link-time
 * optimization. */
#include "rules.h"

#define FASTER_LINKER 3

static const char *linker_fix(const struct inquiry *inquiry, const char *linker)
{
    if (strstr(linker, "lld") || strstr(linker, "mold"))
        return "Give it less to do: -gsplit-dwarf, shared libraries, or ThinLTO with a cache.";
    switch (inquiry->system) {
    case BY_CARGO:
        return "Link with mold or lld: RUSTFLAGS='-C link-arg=-fuse-ld=mold'.";
    case BY_CMAKE:
        return "Link with mold or lld: -fuse-ld=mold in CMAKE_EXE_LINKER_FLAGS and its like.";
    case BY_MESON:
        return "Link with mold or lld: set CC_LD=mold and CXX_LD=mold for meson setup.";
    default:
        return "Link with mold or lld: LDFLAGS=-fuse-ld=mold.";
    }
}

/* Without GCC's link-time optimization, which runs below the linker and takes as long under any. */
static gint64 linking_ns(const struct inquiry *inquiry, guint32 row)
{
    gint64 own_ns = inquiry_row_ns(inquiry, row);
    for (guint32 child = inquiry_process(inquiry, row)->first_child; child != TRACE_NO_ROW;
         child = inquiry_process(inquiry, child)->next_sibling)
        if (tool_is(inquiry->trace, inquiry_process(inquiry, child), "lto-wrapper"))
            own_ns -= inquiry_row_ns(inquiry, child);
    return MAX(own_ns, 0);
}

void rule_slow_link(struct inquiry *inquiry)
{
    g_autofree gint64 *cuts_ns = inquiry_new_cuts(inquiry);
    guint32 slowest = TRACE_NO_ROW;
    gint64 link_ns = 0;
    for (guint32 row = 0; row < inquiry->trace->processes->len; row++) {
        guint32 index = inquiry->steps->step_of_row[row],
                parent = inquiry_process(inquiry, row)->parent;
        if (inquiry->plan->tool_kinds[row] != TOOL_LINKER || index == NO_STEP ||
            steps_at(inquiry->steps, index)->kind == STEP_CONFIGURE ||
            (parent != TRACE_NO_ROW && inquiry->plan->tool_kinds[parent] == TOOL_LINKER))
            continue;
        gint64 row_ns = linking_ns(inquiry, row);
        link_ns += row_ns;
        cuts_ns[index] += row_ns - row_ns / FASTER_LINKER;
        if (slowest == TRACE_NO_ROW || row_ns > linking_ns(inquiry, slowest))
            slowest = row;
    }
    gint64 saving_ns = link_ns ? inquiry_saving_by_cuts(inquiry, cuts_ns) : 0;
    if (!link_ns || saving_ns * 10 < inquiry->trace->wall_ns)
        return;
    const struct trace_process *linker = inquiry_process(inquiry, slowest);
    struct finding *finding =
        finding_add(inquiry, saving_ns, "if links took a third of the time",
                    "Linking takes %s; %s alone takes %s.", units_duration(link_ns).text,
                    steps_at(inquiry->steps, inquiry->steps->step_of_row[slowest])->name,
                    units_duration(linking_ns(inquiry, slowest)).text);
    finding->fix = g_strdup(linker_fix(
        inquiry, trace_string(inquiry->trace, linker->exe ? linker->exe : linker->name)));
    finding_add_cut_steps(inquiry, finding, cuts_ns);
}
