/* An unwinder follows return addresses and saved frame pointers, so only words that point into
 * code or further up the stack are logged, and of those only the ones that changed since the
 * thread's last sample. The program's data never reaches the log. */
#include "snapshot.h"

#include "mappings.h"
#include "records.h"
#include "sys.h"
#include "text.h"

#define CHANGES_IN_A_RECORD 1024
#define FIRST_CAPACITY_WORDS 8192
/* A deeper stack is sampled less often, which keeps the cost of comparing it in proportion. */
#define WORDS_FOR_EACH_PERIOD 32768
#define LOWEST_CODE 0x10000

/* The stack as it was last seen. */
struct shadow {
    unsigned mappings_version; /* By which its words were judged. */
    size_t capacity;
    struct log_stack record;
    uint64_t changes[CHANGES_IN_A_RECORD];
    size_t next_word; /* After the last change. */
    uint64_t words[]; /* Then a byte for each: whether the log has it as a pointer to code. */
};

static bool prepare_shadow(struct thread *thread, size_t depth, unsigned version)
{
    struct shadow *shadow = thread->shadow;
    if (shadow && depth <= shadow->capacity && shadow->mappings_version == version)
        return true;
    if (shadow)
        SYS(SYS_munmap, shadow, thread->shadow_size);

    size_t capacity = FIRST_CAPACITY_WORDS;
    while (capacity < 2 * depth)
        capacity *= 2;
    thread->shadow_size = sizeof *shadow + capacity * (sizeof *shadow->words + 1);
    thread->shadow = shadow = sys_map(thread->shadow_size);
    if (!shadow)
        return false;
    shadow->mappings_version = version;
    shadow->capacity = capacity;
    shadow->record = (struct log_stack){.thread = thread_number(thread), .is_fresh = true};
    return true;
}

static void write_changes(struct shadow *shadow)
{
    struct log_stack *record = &shadow->record;
    if (record->change_count || record->is_fresh)
        records_write(LOG_STACK, record, sizeof *record, shadow->changes,
                      record->change_count * sizeof *shadow->changes);
    record->change_count = record->is_fresh = 0;
}

static void add_change(struct shadow *shadow, size_t word, uint64_t value)
{
    struct log_stack *record = &shadow->record;
    if (record->change_count == CHANGES_IN_A_RECORD ||
        (record->change_count && word - shadow->next_word > LOG_CHANGE_SKIP_MAX))
        write_changes(shadow);
    if (!record->change_count)
        shadow->next_word = record->first_word = (uint32_t)word;
    shadow->changes[record->change_count++] =
        (word - shadow->next_word) << LOG_CHANGE_VALUE_BITS | value;
    shadow->next_word = word + 1;
}

static bool may_be_address(uint64_t value)
{
    return value >= LOWEST_CODE && !(value >> LOG_CHANGE_VALUE_BITS);
}

/* Returns whether a word led to a library that is not known yet. */
static bool log_changes(const struct thread *thread, size_t depth)
{
    struct shadow *shadow = thread->shadow;
    bool *is_code = (bool *)(shadow->words + shadow->capacity), lacks_library = false;
    const uint64_t *place = (const uint64_t *)thread->stack_top - 1;
    for (size_t word = 0; word < depth; word++, place--) {
        uint64_t value = *place;
        if (value == shadow->words[word])
            continue;
        shadow->words[word] = value;
        /* An unwinder never looks here while it holds this, so the log may keep the old word. */
        if (!may_be_address(value))
            continue;

        bool was_code = is_code[word];
        bool is_in_stack = value >= thread->stack_low && value < thread->stack_top;
        is_code[word] = !is_in_stack && mappings_hold_code(value);
        if (is_code[word] || (is_in_stack && value > (uintptr_t)place))
            add_change(shadow, word, value);
        else if (was_code) /* If this is unknown code, the old address would be taken for it. */
            add_change(shadow, word, 0);
        if (!is_code[word] && !is_in_stack && !lacks_library)
            lacks_library = mappings_lack_library(value);
    }
    write_changes(shadow);
    return lacks_library;
}

static void log_sample(const struct thread *thread, const ucontext_t *context, uint32_t periods,
                       bool is_on_own_stack)
{
    struct log_sample sample = {
        .thread = thread_number(thread),
        .periods = periods,
        .stack_top = is_on_own_stack ? thread->stack_top : 0,
    };
    for (int number = 0; number < LOG_REGISTERS; number++) {
        uint64_t value = arch_register(context, number);
        if ((value >= thread->stack_low && value < thread->stack_top) || mappings_hold_code(value))
            sample.registers[number] = value;
    }
    records_write(LOG_SAMPLE, &sample, sizeof sample, NULL, 0);
}

void snapshot_take(struct thread *thread, const ucontext_t *context)
{
    uintptr_t lowest = arch_register(context, LOG_REGISTER_SP) - ARCH_RED_ZONE;
    bool is_on_own_stack = lowest >= thread->stack_low && lowest < thread->stack_top;
    size_t depth = is_on_own_stack ? (thread->stack_top - lowest) / sizeof(uint64_t) : 0;
    uint32_t periods = thread_periods_due(thread);
    if (periods <= depth / WORDS_FOR_EACH_PERIOD)
        return;

    bool knows_place = mappings_hold_code(arch_register(context, LOG_REGISTER_PC));
    mappings_review(knows_place ? DOUBT_NONE : DOUBT_CERTAIN);
    for (int tries = 0; tries < 2; tries++) {
        unsigned version = mappings_version();
        if (!version || version % 2 || !prepare_shadow(thread, depth, version))
            return;
        if (log_changes(thread, depth))
            mappings_review(DOUBT_POSSIBLE);
        if (mappings_version() == version) {
            log_sample(thread, context, periods, is_on_own_stack);
            thread_count_periods(thread, periods);
            return;
        }
    }
}
