#include "command.h"

#include "analysis/totals.h"
#include "analysis/units.h"
#include "output/terminal.h"
#include "output/whatif.h"

static char *jobs_text, *memory_text, **faster_texts;
static gboolean as_json;

static const GOptionEntry options[] = {
    {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs_text, "Run N jobs, on as many cores", "N"},
    {"faster", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &faster_texts,
     "Divide the time of matching programs, steps or kinds; may be repeated", "GLOB=FACTOR"},
    {"memory", 0, 0, G_OPTION_ARG_FILENAME, &memory_text, "Find the most jobs that fit in SIZE",
     "SIZE"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON instead of text"},
    {0},
};

static gboolean parse_size(const char *text, gint64 *bytes, GError **error)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    double size = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        size *= (double)(G_GINT64_CONSTANT(1024) << 10 * (unit - units));
        rest += 1 + (rest[1] == 'i');
    }
    if (!(size >= 1 && size < 0x1p62) || (*rest && g_ascii_strcasecmp(rest, "B") != 0))
        return error_usage(error, "--memory needs a size such as 8G or 512M, not %s", text);
    *bytes = (gint64)size;
    return TRUE;
}

/* Cuts `text` at its last =, and borrows it. */
static gboolean parse_speedup(char *text, GArray *speedups, GError **error)
{
    char *equals = strrchr(text, '='), *rest = NULL;
    struct speedup speedup = {text, equals ? g_ascii_strtod(equals + 1, &rest) : 0};
    if (!equals || equals == text || *rest || !(speedup.factor >= 1e-6 && speedup.factor <= 1e12))
        return error_usage(error, "--faster needs GLOB=FACTOR, such as 'ld*=3', not %s", text);
    *equals = '\0';
    g_array_append_val(speedups, speedup);
    return TRUE;
}

static gboolean parse_question(struct whatif_question *question, GError **error)
{
    guint64 jobs = 0;
    if (jobs_text && !g_ascii_string_to_unsigned(jobs_text, 10, 1, G_MAXINT32, &jobs, NULL))
        return error_usage(error, "-j needs a number from 1, not %s", jobs_text);
    question->jobs = (guint32)jobs;
    for (char **text = faster_texts; text && *text; text++)
        if (!parse_speedup(*text, question->speedups, error))
            return FALSE;
    return !memory_text || parse_size(memory_text, &question->memory_bytes, error);
}

static gboolean check_answer(const struct whatif_question *question, const struct whatif *answer,
                             GError **error)
{
    for (guint i = 0; i < question->speedups->len; i++) {
        const struct speedup *speedup = &g_array_index(question->speedups, struct speedup, i);
        if (!speedup->matches)
            terminal_warning("%s matches no program, step or kind of step", speedup->pattern);
    }
    if (question->memory_bytes && !answer->prediction.peak_memory_bytes)
        return error_fail(error, "the trace has no memory figures");
    return answer->fits || error_fail(error, "even one job may need %s, which is more than %s",
                                      units_bytes(answer->prediction.peak_memory_bytes).text,
                                      units_bytes(question->memory_bytes).text);
}

static int run(char **operands, GError **error)
{
    g_autoptr(GArray) speedups = g_array_new(FALSE, FALSE, sizeof(struct speedup));
    struct whatif_question question = {.speedups = speedups};
    if (!parse_question(&question, error))
        return EXIT_USAGE;
    g_autoptr(Trace) trace = trace_load(command_trace_path(operands[0]), error);
    if (!trace)
        return EXIT_FAILURE;
    question.cores = totals_cores(trace);
    g_autoptr(Steps) steps = steps_find(trace);
    struct whatif answer = whatif_answer(steps, &question);
    if (!check_answer(&question, &answer, error))
        return EXIT_FAILURE;
    if (as_json) {
        g_autoptr(cJSON) json = whatif_json(steps, &answer);
        json_print(json, stdout);
    } else {
        whatif_print(steps, &question, &answer, stdout);
    }
    return EXIT_SUCCESS;
}

const struct command command_whatif = {
    .name = "whatif",
    .operands = "[TRACE]",
    .summary = "Predict the build with more jobs, less memory or a faster tool",
    .details = "Examples:\n"
               "  toolprof whatif -j 16\n"
               "  toolprof whatif --faster 'ld*=3' --faster compile=1.2\n"
               "  toolprof whatif --memory 8G\n"
               "\n"
               "TRACE defaults to " TRACE_DEFAULT_PATH ".",
    .options = options,
    .most_operands = 1,
    .run = run,
};
