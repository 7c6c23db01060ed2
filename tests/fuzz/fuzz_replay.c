/* Any sampler records must replay, unwind and give valid tables. An input is a list of records,
 * each a byte for its type, a byte for its size in words, and its body without the sequence number.
 * This program's own code is mapped low, where small numbers point into it. */
#include "fuzz.h"

#include "../../collector/trace/schema.h"
#include "../../collector/unwind/tables.h"

#include <unistd.h>

#define OWN_PATH "/proc/self/exe"
#define CODE_START 0x1000
#define CODE_SIZE 0x40000
#define SKIPS_A_NUMBER 0x80

static Code *code;
static Unwinder *unwinder;
static struct {
    struct log_mapping body;
    char path[sizeof OWN_PATH];
} own = {{.start = CODE_START, .end = CODE_START + CODE_SIZE}, OWN_PATH};

static void prepare(void)
{
    code = code_new();
    unwinder = unwinder_new(code);
    g_autoptr(Module) module = module_open(OWN_PATH, NULL);
    own.body.file_size = module_identity(module)->size;
    own.body.changed_ns = module_identity(module)->changed_ns;
    for (guint64 address; !module_code_address(module, own.body.file_offset, &address);)
        own.body.file_offset += getpagesize();
}

static struct log_record *add_record(GPtrArray *records, enum log_type type, guint64 sequence,
                                     const void *rest, gsize size)
{
    struct log_record *record = g_malloc(sizeof *record + sizeof sequence + size);
    *record = (struct log_record){sizeof *record + sizeof sequence + size, type};
    memcpy(record + 1, &sequence, sizeof sequence);
    memcpy((char *)(record + 1) + sizeof sequence, rest, size);
    g_ptr_array_add(records, record);
    return record;
}

static GPtrArray *make_records(const uint8_t *data, size_t size)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    guint64 sequence = 0;
    add_record(records, LOG_SAMPLING, sequence++, (gint64[]){NS_PER_MS, 0}, 2 * sizeof(gint64));
    add_record(records, LOG_MAPPING, sequence++, (char *)&own + sizeof sequence,
               sizeof own - sizeof sequence);
    for (gsize at = 0, length; at + 2 <= size; at += 2 + length) {
        length = MIN(data[at + 1] % 64 * sizeof(guint64), size - at - 2);
        sequence += data[at] == SKIPS_A_NUMBER;
        struct log_record *record =
            add_record(records, LOG_SAMPLING + data[at] % 4, sequence++, data + at + 2, length);
        char *path = (char *)(record + 1) + sizeof(struct log_mapping);
        if (record->type == LOG_MAPPING && path < (char *)record + record->size && *path == '/')
            *path = '_'; /* No other file of this machine is opened. */
    }
    return records;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!code)
        prepare();
    g_autoptr(GPtrArray) records = make_records(data, size);
    g_autoptr(GPtrArray) borrowed = g_ptr_array_new();
    g_ptr_array_extend(borrowed, records, NULL, NULL);
    struct program_samples samples = replay_program(code, unwinder, borrowed);

    g_autoptr(Trace) trace = trace_new();
    struct trace_process process = trace_blank_process();
    process.name = trace_intern(trace, "program");
    process.user_ns = NS_PER_S;
    g_array_set_size(trace->hosts, 1);
    g_array_append_val(trace->processes, process);
    SampleTables *tables = sample_tables_new(trace, code);
    sample_tables_add(tables, 0, &samples);
    sample_tables_finish(tables);
    program_samples_clear(&samples);
    g_assert_true(schema_check(trace, NULL));
    return 0;
}
