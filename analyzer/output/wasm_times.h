/* The compile times of WebAssembly functions: as V8's classic report, as JSON and as a page. */
#pragma once
#include "json.h"
#include "toolprof/wasm_log.h"

/* Names the unit of time and what could not be read, on standard error. */
void wasm_times_remark(const WasmLog *log, const char *path);

void wasm_times_print(const WasmLog *log, FILE *stream);
cJSON *wasm_times_json(const WasmLog *log);
gboolean wasm_times_write_page(const WasmLog *log, const char *title, const char *path,
                               GError **error);
