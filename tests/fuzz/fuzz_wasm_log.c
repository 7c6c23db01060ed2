/* Any text must get through every output of wasm-times. */
#include "fuzz.h"

#include "output/wasm_times.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(WasmLog) log = wasm_log_parse(bytes);
    g_assert_cmpuint(log->modules, <=, log->functions->len);
    wasm_times_remark(log, "input");
    wasm_times_print(log, stdout);
    cJSON_Delete(wasm_times_json(log));
    return 0;
}
