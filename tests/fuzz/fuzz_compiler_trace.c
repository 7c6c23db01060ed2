/* Whatever parses as a compiler's timings must give a trace that saves, loads and can be shown. */
#include "fuzz.h"

#include "../../collector/import/compiler/spans.h"
#include "../../collector/import/compiler/tally.h"
#include "output/costs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = fuzz_bytes(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Unit) unit = unit_parse(bytes, &error);
    g_assert_true(!unit != !error);
    if (!unit)
        return 0;

    g_autoptr(Trace) trace = trace_new();
    struct trace_host host = {0};
    struct trace_process process = trace_blank_process();
    process.name = trace_intern(trace, "cc1plus");
    process.flags = PROCESS_HAS_COSTS;
    process.end_ns = process.user_ns = NS_PER_S;
    unit_fit_to_cpu(unit, &process);
    spans_attach(trace, &process, unit, 20);
    g_array_append_val(trace->hosts, host);
    g_array_append_val(trace->processes, process);

    g_autoptr(Tally) tally = tally_new();
    for (int i = 0; i < 4; i++)
        tally_add(tally, unit, &(struct unit_origin){0, process.pid, "/project"});
    tally_store(tally, trace);

    g_autoptr(GBytes) saved = trace_encode(trace);
    g_autoptr(Trace) loaded = trace_decode(saved, &error);
    g_assert_no_error(error);
    g_autoptr(Answers) answers = answers_find(loaded);
    costs_print(answers, stdout);
    cJSON_Delete(costs_report_part(answers));
    return 0;
}
