/* A precompiled header saves the parsing of what is in it, but not the templates that compilers put
 * off to the end of a source, which are no part of a header's time either. */
#include "precompile.h"

#include "overlap.h"

#define MOST_HEADERS 5
/* Against the time that parsing the same headers takes; see docs/compiler-traces.md. */
#define LOADING_FACTOR 0.1
#define GCC_MAKING_FACTOR 2.5
#define CLANG_MAKING_FACTOR 1.5
#define OPENING_NS (4 * NS_PER_MS) /* For each compile, however little there is to load. */

static double find_making_factor(const Trace *trace)
{
    gint64 gcc_lead = 0;
    for (guint32 row = 0; row < trace->processes->len; row++) {
        const struct trace_process *process = trace_process(trace, row);
        gboolean is_gcc = g_str_has_prefix(trace_string(trace, process->name), "cc1");
        if (process->flags & PROCESS_HAS_COSTS)
            gcc_lead += is_gcc ? trace_cpu_ns(process) : -trace_cpu_ns(process);
    }
    return gcc_lead > 0 ? GCC_MAKING_FACTOR : CLANG_MAKING_FACTOR;
}

/* By StringId. */
static gboolean *find_written_paths(const Trace *trace)
{
    gboolean *is_written = g_new0(gboolean, trace->strings->len);
    for (guint32 row = 0; row < trace->accesses->len; row++) {
        const struct trace_access *access = trace_access(trace, row);
        if (access->kind == ACCESS_WRITE)
            is_written[trace_file(trace, access->file)->path] = TRUE;
    }
    return is_written;
}

static gboolean is_header_name(const char *path)
{
    static const char *const extensions[] = {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", NULL};
    const char *extension = strrchr(basename(path), '.');
    return !extension || g_strv_contains(extensions, extension);
}

/* By cost row. A candidate is a header that the project itself includes, once in a source, and that
 * the build does not make. */
static gboolean *find_candidates(const Trace *trace)
{
    g_autofree gboolean *is_written = find_written_paths(trace);
    gboolean *is_candidate = g_new0(gboolean, trace->costs->len);
    for (guint32 row = 0; row < trace->inclusions->len; row++) {
        const struct trace_inclusion *inclusion = trace_inclusion(trace, row);
        const struct trace_cost *cost = trace_cost(trace, inclusion->cost);
        if (!cost->name || cost->kind != COST_HEADER || !cost->units ||
            cost->count > cost->units + cost->units / 4 || is_written[cost->name])
            continue;
        StringId includer =
            inclusion->includer == TRACE_NO_ROW
                ? 0
                : trace_cost(trace, trace_inclusion(trace, inclusion->includer)->cost)->name;
        if (!includer || !g_str_has_prefix(trace_string(trace, includer), "/usr/"))
            is_candidate[inclusion->cost] = is_header_name(trace_string(trace, cost->name));
    }
    return is_candidate;
}

struct offer {
    guint32 row;
    gint64 parse_ns, making_ns, saving_ns;
};

static struct offer find_best_offer(const Trace *trace, const gboolean *is_candidate,
                                    const GArray *chosen, double making_factor)
{
    g_autofree gint64 *apart_ns = overlap_times_apart(trace, chosen);
    struct offer best = {TRACE_NO_ROW};
    for (guint32 row = 0; row < trace->costs->len; row++) {
        if (!is_candidate[row])
            continue;
        const struct trace_cost *cost = trace_cost(trace, row);
        double parse_ns = (double)apart_ns[row];
        double making_ns =
            parse_ns * making_factor * CLAMP(cost->settings, 1, cost->units) / cost->units;
        gint64 saving_ns = (gint64)(parse_ns * (1 - LOADING_FACTOR) - making_ns);
        if (!chosen->len)
            saving_ns -= OPENING_NS * cost->units;
        if (saving_ns > best.saving_ns)
            best = (struct offer){row, apart_ns[row], (gint64)making_ns, saving_ns};
    }
    return best;
}

void precompile_find(const Trace *trace, struct precompile *precompile)
{
    *precompile = (struct precompile){g_array_new(FALSE, FALSE, sizeof(guint32))};
    if (!trace->inclusions->len)
        return;
    g_autofree gboolean *is_candidate = find_candidates(trace);
    double making_factor = find_making_factor(trace);
    while (precompile->headers->len < MOST_HEADERS) {
        struct offer offer =
            find_best_offer(trace, is_candidate, precompile->headers, making_factor);
        /* Each further header is one more reason to make the precompiled one again. */
        if (offer.saving_ns <= precompile->saving_ns / 20)
            return;
        g_array_append_val(precompile->headers, offer.row);
        precompile->parse_ns += offer.parse_ns;
        precompile->making_ns += offer.making_ns;
        precompile->saving_ns += offer.saving_ns;
    }
}

void precompile_clear(struct precompile *precompile)
{
    g_array_unref(precompile->headers);
}
