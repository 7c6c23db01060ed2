#include "unwinder.h"

#include <dwarf.h>
#include <libunwind.h>

#define CACHED_RULES (1 << 14)

/* Exported for remote unwinders, which all use it, but in no public header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
                        unw_proc_info_t *procedure, int need_unwind_info, void *argument);

/* How to get from an instruction to its caller. */
enum way_out {
    WAY_NONE,
    WAY_TABLE,
    WAY_STUB
};

struct place {
    guint32 function;
    enum way_out way_out;
};

struct unwinder {
    Code *code;
    unw_addr_space_t space;
    GHashTable *places; /* From a code address to its struct place, packed into the pointer. */

    struct stack_image image;
    unw_cursor_t cursor;
    enum way_out way_out;
    gboolean is_innermost, has_read_stack;
};

static guint64 file_address(const struct code_file *file, guint64 address)
{
    return address - file->base;
}

/* The start of .eh_frame_hdr, in the one form that linkers write. */
struct unwind_index {
    guint8 version, frames_encoding, count_encoding, table_encoding;
    gint32 frames;
    guint32 count;
};

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    const Unwinder *unwinder = argument;
    const struct code_file *file = code_file_at(unwinder->code, pc);
    guint64 index_address = file && file->module ? module_unwind_index(file->module) : 0;
    if (!index_address)
        return -UNW_ENOINFO;
    struct unwind_index index;
    module_read(file->module, index_address, &index, sizeof index);
    if (index.version != 1 || index.frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        index.count_encoding != DW_EH_PE_udata4 ||
        index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return -UNW_ENOINFO;

    unw_dyn_info_t table = {
        .start_ip = pc,
        .end_ip = pc + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti.segbase = file->base + index_address,
        .u.rti.table_data = file->base + index_address + sizeof index,
        .u.rti.table_len = index.count, /* In words, and an entry is one. */
    };
    return search_unwind_table(space, pc, &table, procedure, need_unwind_info, argument);
}

static int read_memory(G_GNUC_UNUSED unw_addr_space_t space, unw_word_t address, unw_word_t *value,
                       int is_write, void *argument)
{
    Unwinder *unwinder = argument;
    const struct code_file *file = code_file_at(unwinder->code, address);
    if (is_write)
        return -UNW_EINVAL;
    if (file && file->module) {
        module_read(file->module, file_address(file, address), value, sizeof *value);
        return 0;
    }

    const struct stack_image *image = &unwinder->image;
    guint64 word = (image->top - address) / sizeof *value - 1;
    unwinder->has_read_stack = TRUE;
    if (address >= image->top || address % sizeof *value)
        return -UNW_EINVAL;
    *value = word < image->word_count ? image->words[word] : 0;
    return 0;
}

static int read_register(G_GNUC_UNUSED unw_addr_space_t space, unw_regnum_t number,
                         unw_word_t *value, int is_write, void *argument)
{
    const Unwinder *unwinder = argument;
    if (is_write || number < 0 || number >= LOG_REGISTERS)
        return -UNW_EBADREG;
    *value = unwinder->image.registers[number];
    return 0;
}

static int find_no_generated_code(G_GNUC_UNUSED unw_addr_space_t space, unw_word_t *list,
                                  G_GNUC_UNUSED void *argument)
{
    *list = 0;
    return -UNW_ENOINFO;
}

static void release_nothing(G_GNUC_UNUSED unw_addr_space_t space,
                            G_GNUC_UNUSED unw_proc_info_t *procedure, G_GNUC_UNUSED void *argument)
{
}

Unwinder *unwinder_new(Code *code)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_nothing,
        .get_dyn_info_list_addr = find_no_generated_code,
        .access_mem = read_memory,
        .access_reg = read_register,
    };
    Unwinder *unwinder = g_new0(Unwinder, 1);
    unwinder->code = code;
    unwinder->places = g_hash_table_new(NULL, NULL);
    unwinder->space = unw_create_addr_space(&accessors, 0);
    unw_set_caching_policy(unwinder->space, UNW_CACHE_GLOBAL);
    unw_set_cache_size(unwinder->space, CACHED_RULES, 0);
    return unwinder;
}

void unwinder_free(Unwinder *unwinder)
{
    unw_destroy_addr_space(unwinder->space);
    g_hash_table_unref(unwinder->places);
    g_free(unwinder);
}

/* A function is the symbol that covers the address, or else its entry in the unwind table. */
static struct place examine(Unwinder *unwinder, const struct code_file *file, guint64 pc)
{
    guint64 start = file->base, address = file_address(file, pc);
    enum way_out way_out = WAY_NONE;
    if (file->module) {
        unw_proc_info_t procedure;
        if (find_procedure(unwinder->space, pc, &procedure, FALSE, unwinder) == 0) {
            start = procedure.start_ip;
            way_out = WAY_TABLE;
        } else if (module_is_linkage_stub(file->module, address)) {
            way_out = WAY_STUB;
        }
        const struct symbol *symbol = module_symbol_at_or_below(file->module, address);
        if (symbol && address - symbol->address < symbol->size)
            start = file->base + symbol->address;
    }
    return (struct place){code_function_number(unwinder->code, start), way_out};
}

static enum unwind_result enter_frame(Unwinder *unwinder, gboolean is_return, struct frame *frame)
{
    if (unw_get_reg(&unwinder->cursor, UNW_REG_IP, &frame->pc) != 0 ||
        unw_get_reg(&unwinder->cursor, UNW_REG_SP, &frame->sp) != 0)
        return UNWIND_FAILED;
    if (unw_get_reg(&unwinder->cursor, LOG_REGISTER_FP, &frame->fp) != 0)
        frame->fp = 0;

    /* A call may be the last instruction of its function. */
    guint64 pc = frame->pc - (is_return ? 1 : 0);
    const struct code_file *file = frame->pc ? code_file_at(unwinder->code, pc) : NULL;
    if (!file)
        return UNWIND_FAILED;

    struct place place;
    G_STATIC_ASSERT(sizeof place == sizeof(gpointer));
    gpointer packed = g_hash_table_lookup(unwinder->places, GSIZE_TO_POINTER(pc));
    if (!packed) {
        place = examine(unwinder, file, pc);
        memcpy(&packed, &place, sizeof place);
        g_hash_table_insert(unwinder->places, GSIZE_TO_POINTER(pc), packed);
    }
    memcpy(&place, &packed, sizeof place);
    frame->function = place.function;
    unwinder->way_out = place.way_out;
    return UNWIND_FRAME;
}

enum unwind_result unwinder_begin(Unwinder *unwinder, const struct stack_image *image,
                                  struct frame *frame)
{
    unwinder->image = *image;
    unwinder->is_innermost = TRUE;
    if (unw_init_remote(&unwinder->cursor, unwinder->space, unwinder) != 0)
        return UNWIND_FAILED;
    return enter_frame(unwinder, FALSE, frame);
}

/* lld and mold write no unwind table for stubs, where the return address is on top of the stack.
 * The walk starts again from inside the call instruction. */
static enum unwind_result leave_stub(Unwinder *unwinder, struct frame *frame)
{
    struct stack_image image = unwinder->image;
    guint64 *pc = &image.registers[LOG_REGISTER_PC];
    if (read_memory(unwinder->space, frame->sp, pc, FALSE, unwinder) != 0 || !*pc)
        return UNWIND_FAILED;
    --*pc;
    image.registers[LOG_REGISTER_SP] += sizeof *pc;
    enum unwind_result result = unwinder_begin(unwinder, &image, frame);
    unwinder->is_innermost = FALSE;
    return result;
}

enum unwind_result unwinder_step(Unwinder *unwinder, struct frame *frame)
{
    gboolean was_innermost = unwinder->is_innermost;
    unwinder->is_innermost = unwinder->has_read_stack = FALSE;
    if (unwinder->way_out == WAY_STUB && was_innermost)
        return leave_stub(unwinder, frame);
    if (unwinder->way_out != WAY_TABLE)
        return UNWIND_FAILED;

    /* libunwind also ends at a return address of 0, which here is a word that was not logged. The
     * real start of a thread has no return address to read. */
    int result = unw_step(&unwinder->cursor);
    if (result <= 0)
        return result == 0 && !unwinder->has_read_stack ? UNWIND_DONE : UNWIND_FAILED;

    guint64 callee_sp = frame->sp;
    if (enter_frame(unwinder, unw_is_signal_frame(&unwinder->cursor) <= 0, frame) != UNWIND_FRAME)
        return UNWIND_FAILED;
    gboolean went_up = frame->sp > callee_sp || (was_innermost && frame->sp == callee_sp);
    return went_up && frame->sp <= unwinder->image.top ? UNWIND_FRAME : UNWIND_FAILED;
}
