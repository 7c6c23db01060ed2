#include "wasm_times.h"

#include "analysis/units.h"
#include "page.h"
#include "terminal.h"

static const char *const tier_keys[WASM_TIERS] = {"liftoff", "turbofan"};

static int compare_turbofan_times(const void *left, const void *right)
{
    gint64 a = (*(const struct wasm_function *const *)left)->tiers[TIER_TURBOFAN].time;
    gint64 b = (*(const struct wasm_function *const *)right)->tiers[TIER_TURBOFAN].time;
    return (a > b) - (a < b);
}

/* The slowest last, where a terminal leaves them on the screen. The sort is stable. */
static GPtrArray *ranked_functions(const WasmLog *log)
{
    GPtrArray *ranked = g_ptr_array_sized_new(log->functions->len);
    for (guint i = 0; i < log->functions->len; i++)
        g_ptr_array_add(ranked, (void *)wasm_log_function(log, i));
    g_ptr_array_sort(ranked, compare_turbofan_times);
    return ranked;
}

struct tier_total {
    gint64 functions, time, code_bytes;
};

static struct tier_total total_of(const WasmLog *log, enum wasm_tier tier)
{
    struct tier_total total = {0};
    for (guint i = 0; i < log->functions->len; i++) {
        const struct wasm_work *work = &wasm_log_function(log, i)->tiers[tier];
        if (work->compilations) {
            total.functions++;
            total.time += work->time;
            total.code_bytes += work->code_bytes;
        }
    }
    return total;
}

static char *function_id(const WasmLog *log, const struct wasm_function *function)
{
    return log->modules > 1
               ? g_strdup_printf("m%u#%" G_GINT64_FORMAT, function->module, function->index)
               : g_strdup_printf("#%" G_GINT64_FORMAT, function->index);
}

/* "-1", "124", "6.1K", "15K" */
static struct amount classic_size(gint64 bytes)
{
    static const char *const suffixes[] = {"", "K", "M", "G", "T"};
    double size = (double)bytes;
    gsize scale = 0;
    for (; size >= 1024 && scale + 1 < G_N_ELEMENTS(suffixes); scale++)
        size /= 1024;
    struct amount amount;
    if (scale && size < 10)
        g_snprintf(amount.text, sizeof amount.text, "%.1f%s", size, suffixes[scale]);
    else
        g_snprintf(amount.text, sizeof amount.text, "%" G_GINT64_FORMAT "%s", (gint64)size,
                   suffixes[scale]);
    return amount;
}

void wasm_times_print(const WasmLog *log, FILE *stream)
{
    g_autoptr(GPtrArray) ranked = ranked_functions(log);
    for (guint i = 0; i < ranked->len; i++) {
        const struct wasm_function *function = ranked->pdata[i];
        const struct wasm_work *liftoff = &function->tiers[TIER_LIFTOFF];
        const struct wasm_work *turbofan = &function->tiers[TIER_TURBOFAN];
        g_autofree char *id = function_id(log, function);
        terminal_line(
            stream, STYLE_PLAIN,
            "%s: time %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " mem %s %s %s size %s %s %s name %s",
            id, liftoff->time, turbofan->time, classic_size(liftoff->peak_bytes).text,
            classic_size(turbofan->peak_bytes).text, classic_size(turbofan->total_bytes).text,
            classic_size(function->body_bytes).text, classic_size(liftoff->code_bytes).text,
            classic_size(turbofan->code_bytes).text, function->name ? function->name : "");
    }
    struct tier_total total = total_of(log, TIER_TURBOFAN);
    fprintf(stream, "Total TF time: %" G_GINT64_FORMAT "\nTotal TF size: %" G_GINT64_FORMAT "\n",
            total.time, total.code_bytes);
}

void wasm_times_remark(const WasmLog *log, const char *path)
{
    if (log->skipped_lines)
        terminal_warning("%s: skipped %u cut-off or unknown line%s of V8's, the first at line %u",
                         path, log->skipped_lines, log->skipped_lines == 1 ? "" : "s",
                         log->first_skipped_line);
    if (log->may_be_cut_off)
        terminal_warning("%s: the last line has no newline, so its end may be cut off", path);
    if (!log->functions->len)
        terminal_warning("%s: no compiled functions. It should be the output, in UTF-8, of "
                         "`node --trace-wasm-compilation-times SCRIPT`",
                         path);
    else
        terminal_line(stderr, STYLE_PLAIN, "Times are in %s%s",
                      log->in_microseconds ? "microseconds (μs)" : "milliseconds (ms)",
                      log->has_mixed_units ? "; those in milliseconds were converted" : "");
}

static cJSON *work_json(const struct wasm_work *work)
{
    if (!work->compilations)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    json_add_amount(json, "compilations", work->compilations);
    json_add_amount(json, "time", work->time);
    json_add_amount(json, "peak_memory_bytes", work->peak_bytes);
    json_add_amount(json, "total_memory_bytes", work->total_bytes);
    json_add_amount(json, "code_bytes", work->code_bytes);
    return json;
}

cJSON *wasm_times_json(const WasmLog *log)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "unit", log->in_microseconds ? "us" : "ms");
    json_add_amount(json, "modules", log->modules);
    json_add_amount(json, "skipped_lines", log->skipped_lines);
    cJSON *totals = cJSON_AddObjectToObject(json, "totals");
    for (int tier = 0; tier < WASM_TIERS; tier++) {
        struct tier_total total = total_of(log, tier);
        cJSON *item = cJSON_AddObjectToObject(totals, tier_keys[tier]);
        json_add_amount(item, "functions", total.functions);
        json_add_amount(item, "time", total.time);
        json_add_amount(item, "code_bytes", total.code_bytes);
    }

    cJSON *functions = cJSON_AddArrayToObject(json, "functions");
    g_autoptr(GPtrArray) ranked = ranked_functions(log);
    for (guint i = 0; i < ranked->len; i++) {
        const struct wasm_function *function = ranked->pdata[i];
        g_autofree char *id = function_id(log, function);
        cJSON *item = json_append_object(functions);
        json_add_text(item, "id", id);
        json_add_amount(item, "module", function->module);
        json_add_amount(item, "index", function->index);
        json_add_text(item, "name", function->name);
        json_add_amount(item, "body_bytes", function->body_bytes);
        for (int tier = 0; tier < WASM_TIERS; tier++)
            cJSON_AddItemToObject(item, tier_keys[tier], work_json(&function->tiers[tier]));
    }
    return json;
}

gboolean wasm_times_write_page(const WasmLog *log, const char *title, const char *path,
                               GError **error)
{
    g_autoptr(cJSON) data = wasm_times_json(log);
    struct page page = {
        .bundle = "wasm-times",
        .title = title,
        .body = "<noscript>This page needs JavaScript. Without -o, toolprof wasm-times prints the "
                "same figures.</noscript>",
        .data = data,
    };
    return page_write(&page, path, error);
}
