/* jprof-map does not list the program. But a program is loaded at the start of a page, and every
 * return address follows a call, so the right base is the one page that makes this true of the
 * addresses in the log. This file is particular to x86-64. */
#include "symbols.h"

#define PAGE 4096
/* Where Linux puts position-independent programs; libraries lie above or far below. */
#define PROGRAMS_START G_GUINT64_CONSTANT(0x550000000000)
#define PROGRAMS_END G_GUINT64_CONSTANT(0x680000000000)
#define MOST_TESTED 64

#define LONGEST_CALL 7

/* The length of an indirect call (FF /2) that starts at `code`, or 0. */
static gsize indirect_call_length(const guint8 *code)
{
    guint mode = code[1] >> 6, operation = code[1] >> 3 & 7, operand = code[1] & 7;
    if (code[0] != 0xff || operation != 2)
        return 0;
    if (mode == 3)
        return 2;
    gboolean indexed = operand == 4;
    gboolean absolute = mode == 0 && (indexed ? code[2] & 7 : operand) == 5;
    return 2 + indexed + (mode == 1 ? 1 : 0) + (mode == 2 || absolute ? 4 : 0);
}

static gboolean follows_call(const Module *program, guint64 address)
{
    guint8 before[LONGEST_CALL + 1];
    module_read(program, address - LONGEST_CALL, before, sizeof before);
    for (gsize length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(before + LONGEST_CALL - length) == length)
            return TRUE;
    return before[LONGEST_CALL - 5] == 0xe8;
}

static gboolean may_be_in_program(guint64 address)
{
    return address >= PROGRAMS_START && address < PROGRAMS_END;
}

static GArray *distinct_return_addresses(const JprofLog *log)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < log->samples->len; i++) {
        const struct jprof_sample *sample = jprof_sample(log, i);
        for (guint32 depth = 1; depth < sample->depth && addresses->len < MOST_TESTED; depth++) {
            guint64 address = jprof_address(log, sample->first + depth);
            if (may_be_in_program(address) && g_hash_table_add(seen, GSIZE_TO_POINTER(address)))
                g_array_append_val(addresses, address);
        }
    }
    return addresses;
}

/* A signal may have interrupted a frame anywhere, so a quarter of the addresses may miss. */
static gboolean fits(const Module *program, const GArray *returns, guint64 base)
{
    guint misses = 0;
    for (guint i = 0; i < returns->len && misses <= returns->len / 4; i++)
        misses += !follows_call(program, g_array_index(returns, guint64, i) - base);
    return misses <= returns->len / 4;
}

gboolean jprof_find_base(const JprofLog *log, const Module *program, guint64 *base)
{
    guint64 lowest = G_MAXUINT64, highest = 0;
    for (guint32 row = 0; row < log->addresses->len; row++) {
        if (may_be_in_program(jprof_address(log, row))) {
            lowest = MIN(lowest, jprof_address(log, row));
            highest = MAX(highest, jprof_address(log, row));
        }
    }
    guint64 start = 0, end = 0;
    module_code_extent(program, &start, &end);
    if (!highest || end > G_MAXUINT32)
        return FALSE;

    g_autoptr(GArray) returns = distinct_return_addresses(log);
    guint fitting = 0;
    for (guint64 page = (lowest - start) / PAGE * PAGE; page + end >= highest; page -= PAGE) {
        if (fits(program, returns, page)) {
            *base = page;
            fitting++;
        }
    }
    return fitting == 1;
}
