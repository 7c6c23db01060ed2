/* An input is the logs of one folder, one after another. Whatever they hold, collecting them must
 * give a trace that can be saved and loaded again. */
#include "fuzz.h"

#include "../../collector/logs/assemble.h"

#include <zstd.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return fuzz_mutate_packed(data, size, room, seed, 0);
}

/* Up to the first frame that another process wrote, or all the rest if a frame is damaged. */
static size_t measure_log(const uint8_t *data, size_t size, int *pid)
{
    static union {
        struct log_batch batch;
        char bytes[LOG_BATCH_MAX];
    } frame;
    for (size_t at = 0, packed = 0; at < size; at += packed) {
        packed = ZSTD_findFrameCompressedSize(data + at, size - at);
        if (ZSTD_isError(packed))
            break;
        size_t length = ZSTD_decompress(&frame, sizeof frame, data + at, packed);
        if (ZSTD_isError(length) || length < sizeof frame.batch)
            break;
        if (at && frame.batch.self.pid != *pid)
            return at;
        *pid = frame.batch.self.pid;
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(Records) records = records_new();
    g_autoptr(GStringChunk) paths = g_string_chunk_new(1024);
    History *history = history_new(trace);
    for (size_t at = 0, length = 0; at < size; at += length) {
        int pid = 0;
        length = measure_log(data + at, size - at, &pid);
        g_autoptr(GBytes) log = fuzz_bytes(data + at, length);
        g_autofree char *path =
            g_strdup_printf("/nonexistent/" LOG_NAME_PREFIX "%d.%zu" LOG_NAME_SUFFIX, pid, at);
        enum log_damage damage =
            records_read(records, g_bytes_get_data(log, NULL), g_bytes_get_size(log));
        assemble_log(history, g_string_chunk_insert(paths, path), records, damage);
    }
    assemble_rows(history, NULL);
    history_free(history);
    trace_seal(trace);

    g_autoptr(GBytes) saved = trace_encode(trace);
    g_autoptr(GError) error = NULL;
    trace_free(trace_decode(saved, &error));
    g_assert_no_error(error);
    return 0;
}
