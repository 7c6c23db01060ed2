/* What V8 prints under --trace-wasm-compilation-times, added up by function. */
#pragma once
#include <glib.h>

enum wasm_tier {
    TIER_LIFTOFF,
    TIER_TURBOFAN,
    WASM_TIERS,
};

/* All compilations of one function by one tier. With none, every amount is -1. */
struct wasm_work {
    guint compilations;
    gint64 time;        /* In the log's unit. */
    gint64 peak_bytes;  /* Of memory. This is the largest; the others are sums. */
    gint64 total_bytes; /* All that was allocated. Always -1 for Liftoff. */
    gint64 code_bytes;
};

struct wasm_function {
    guint module; /* Numbered by first appearance. */
    gint64 index;
    char *name; /* NULL unless TurboFan compiled it. */
    gint64 body_bytes;
    struct wasm_work tiers[WASM_TIERS];
};

typedef struct wasm_log {
    GArray *functions; /* struct wasm_function, by first appearance. */
    guint modules;
    gboolean in_microseconds; /* Otherwise milliseconds. */
    gboolean has_mixed_units; /* Which were converted to microseconds. */
    /* Lines that look like a function's but could not be read. */
    guint skipped_lines, first_skipped_line;
    gboolean may_be_cut_off; /* The log ends, with no newline, in a function's line. */
} WasmLog;

/* Any other text is ignored, so this cannot fail. */
WasmLog *wasm_log_parse(GBytes *bytes);
void wasm_log_free(WasmLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WasmLog, wasm_log_free)

static inline const struct wasm_function *wasm_log_function(const WasmLog *log, guint index)
{
    return &g_array_index(log->functions, struct wasm_function, index);
}
