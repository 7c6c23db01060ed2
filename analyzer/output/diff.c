#include "diff.h"

#include "analysis/units.h"
#include "terminal.h"

#define REASONS_SHOWN 6
#define CHANGES_SHOWN 10

static void print_delta(FILE *stream, gint64 delta_ns, enum style style)
{
    g_autofree char *text =
        g_strconcat(delta_ns < 0 ? "-" : "+", units_duration(ABS(delta_ns)).text, NULL);
    terminal_print(stream, style, "  %9s", text);
}

static enum style delta_style(gint64 delta_ns)
{
    return delta_ns > 0 ? STYLE_WARNING : STYLE_ACCENT;
}

static void print_total(FILE *stream, const char *label, gint64 before_ns, gint64 after_ns)
{
    fprintf(stream, "  %-18s %9s  %9s", label, units_duration(before_ns).text,
            units_duration(after_ns).text);
    print_delta(stream, after_ns - before_ns, STYLE_BOLD);
    if (before_ns > 0)
        fprintf(stream, "  %+.1f%%", 100 * (double)(after_ns - before_ns) / (double)before_ns);
    fputc('\n', stream);
}

static void print_totals(const Diff *diff, FILE *stream)
{
    const struct diff_build *before = &diff->builds[BEFORE], *after = &diff->builds[AFTER];
    terminal_line(stream, STYLE_DIM, "  %-18s %9s  %9s  %9s", "", "before", "after", "change");
    print_total(stream, "CPU time", before->totals.cpu_ns, after->totals.cpu_ns);
    print_total(stream, "Wall time", before->totals.wall_ns, after->totals.wall_ns);
    if (MAX(before->core_wait_ns, after->core_wait_ns) > after->totals.cpu_ns / 10)
        print_total(stream, "Waiting for a core", before->core_wait_ns, after->core_wait_ns);
    fprintf(stream, "  %-18s %9s  %9s\n", "Steps", units_count(steps_count(before->steps)).text,
            units_count(steps_count(after->steps)).text);
}

static void print_reason(const struct diff_reason *reason, FILE *stream)
{
    static const char *const verbs[CAUSES][2] = {
        [CAUSE_ADDED] = {"added", "added"},
        [CAUSE_REMOVED] = {"removed", "removed"},
        [CAUSE_FLAGS] = {"changed flags: ", "changed flags: "},
        [CAUSE_INPUTS] = {"changed inputs: ", "changed inputs: "},
        [CAUSE_CPU] = {"used more CPU", "used less CPU"},
        [CAUSE_WAITING] = {"only waited longer", "waited less"},
    };
    g_autofree char *text = g_strdup_printf(
        "%s step%s %s%s", units_count(reason->count).text, reason->count == 1 ? "" : "s",
        verbs[reason->cause][reason->delta_ns < 0], reason->detail);
    g_autofree char *fitted = terminal_fit(text, 86);
    print_delta(stream, reason->delta_ns, delta_style(reason->delta_ns));
    fprintf(stream, "  %s\n", g_strchomp(fitted));
}

static void print_reasons(const Diff *diff, FILE *stream)
{
    terminal_line(stream, STYLE_BOLD, "Why");
    struct diff_reason rest = {0};
    for (guint i = 0; i < diff->reasons->len; i++) {
        const struct diff_reason *reason = &g_array_index(diff->reasons, struct diff_reason, i);
        if (i < REASONS_SHOWN) {
            print_reason(reason, stream);
        } else {
            rest.count += reason->count;
            rest.delta_ns += reason->delta_ns;
        }
    }
    if (rest.count) {
        print_delta(stream, rest.delta_ns, STYLE_PLAIN);
        fprintf(stream, "  %s more, for other reasons\n", units_count(rest.count).text);
    }
    print_delta(stream, diff->rest_cpu_ns, STYLE_DIM);
    terminal_line(stream, STYLE_DIM, "  %s step%s within noise, and the build tools themselves",
                  units_count(diff->unchanged).text, diff->unchanged == 1 ? "" : "s");
}

static void print_changes(const Diff *diff, FILE *stream)
{
    terminal_line(stream, STYLE_BOLD, "Largest changes");
    for (guint i = 0; i < MIN(diff->changes->len, CHANGES_SHOWN); i++) {
        const struct diff_change *change = &g_array_index(diff->changes, struct diff_change, i);
        const struct step *before = change->steps[BEFORE], *after = change->steps[AFTER];
        g_autofree char *name = terminal_fit(change->name, 54);
        print_delta(stream, change->delta_ns, delta_style(change->delta_ns));
        fprintf(stream, "  %-7s  %s", diff_cause_name(change->cause),
                before && after ? name : g_strchomp(name));
        if (before && after)
            terminal_print(stream, STYLE_DIM, "  %s → %s",
                           units_duration(diff_cost_ns(before)).text,
                           units_duration(diff_cost_ns(after)).text);
        fputc('\n', stream);
    }
    if (diff->changes->len > CHANGES_SHOWN)
        terminal_line(stream, STYLE_DIM, "  and %s more; -o and --json give them all",
                      units_count(diff->changes->len - CHANGES_SHOWN).text);
}

void diff_print(const Diff *diff, const char *const names[SIDES], FILE *stream)
{
    terminal_line(stream, STYLE_BOLD, "%s → %s", names[BEFORE], names[AFTER]);
    print_totals(diff, stream);
    fputc('\n', stream);
    if (diff->changes->len) {
        print_reasons(diff, stream);
        fputc('\n', stream);
        print_changes(diff, stream);
    } else {
        fputs("No step changed beyond noise.\n", stream);
    }
    if (diff->notes->len)
        fputc('\n', stream);
    for (guint i = 0; i < diff->notes->len; i++)
        terminal_line(stream, STYLE_WARNING, "%s.", (const char *)diff->notes->pdata[i]);
}
