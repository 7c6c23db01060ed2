/* The two forms of a block's header: plain fields (bvx1), and packed bits (bvx2). */
#include "block.h"

#include "bits.h"

#define PLAIN_HEADER_SIZE 772
#define PACKED_FIELDS_SIZE 32 /* The shares follow. */

const struct alphabet_size lzfse_alphabets[ALPHABETS] = {
    [ALPHABET_RUN] = {20, 6},
    [ALPHABET_MATCH] = {20, 6},
    [ALPHABET_DISTANCE] = {64, 8},
    [ALPHABET_LITERAL] = {256, 10},
};

guint lzfse_extra_bits(enum alphabet alphabet, guint symbol)
{
    /* The first 16 runs and match lengths are symbols of their own. */
    static const guint8 long_ones[][4] = {
        [ALPHABET_RUN] = {2, 3, 5, 8},
        [ALPHABET_MATCH] = {3, 5, 8, 11},
    };
    if (alphabet == ALPHABET_DISTANCE)
        return symbol / 4;
    return alphabet == ALPHABET_LITERAL || symbol < 16 ? 0 : long_ones[alphabet][symbol - 16];
}

/* A packed share is a prefix that selects one of these ranges, then its offset in that range. */
static const struct share_code {
    guint prefix, prefix_bits, offset_bits, least;
} share_codes[] = {
    {0x0, 1, 1, 0}, {0x1, 2, 1, 2}, {0x3, 3, 2, 4}, {0x7, 4, 4, 8}, {0xf, 4, 10, 24},
};

struct cursor {
    const guint8 *data;
    gsize bit, end_bit;
};

/* Past the end, gives 0 and still advances. */
static guint32 take(struct cursor *cursor, guint count)
{
    cursor->bit += count;
    return cursor->bit <= cursor->end_bit ? bits_at(cursor->data, cursor->bit - count, count) : 0;
}

static guint16 take_share(struct cursor *cursor)
{
    guint ones = 0;
    while (ones + 1 < G_N_ELEMENTS(share_codes) && take(cursor, 1))
        ones++;
    return (guint16)(share_codes[ones].least + take(cursor, share_codes[ones].offset_bits));
}

static void put_share(struct bit_writer *writer, guint share)
{
    const struct share_code *code = &share_codes[G_N_ELEMENTS(share_codes) - 1];
    while (share < code->least)
        code--;
    bits_put(writer, code->prefix, code->prefix_bits);
    bits_put(writer, share - code->least, code->offset_bits);
}

static void read_plain(struct cursor *cursor, struct block_header *header)
{
    take(cursor, 32); /* The sum of both payloads' sizes. */
    header->literals = take(cursor, 32);
    header->commands = take(cursor, 32);
    header->literal_payload.bytes = take(cursor, 32);
    header->command_payload.bytes = take(cursor, 32);
    header->literal_payload.unused_bits = -take(cursor, 32);
    for (int lane = 0; lane < LITERAL_LANES; lane++)
        header->literal_states[lane] = take(cursor, 16);
    header->command_payload.unused_bits = -take(cursor, 32);
    for (int field = 0; field < COMMAND_FIELDS; field++)
        header->command_states[field] = take(cursor, 16);
    for (int alphabet = 0; alphabet < ALPHABETS; alphabet++)
        for (guint symbol = 0; symbol < lzfse_alphabets[alphabet].symbols; symbol++)
            header->shares[alphabet][symbol] = (guint16)take(cursor, 16);
}

/* Returns the size that the header claims to have. */
static guint32 read_packed_fields(struct cursor *cursor, struct block_header *header)
{
    header->literals = take(cursor, 20);
    header->literal_payload.bytes = take(cursor, 20);
    header->commands = take(cursor, 20);
    header->literal_payload.unused_bits = 7 - (take(cursor, 4) & 7);
    for (int lane = 0; lane < LITERAL_LANES; lane++)
        header->literal_states[lane] = take(cursor, 10);
    header->command_payload.bytes = take(cursor, 20);
    header->command_payload.unused_bits = 7 - (take(cursor, 4) & 7);
    guint32 size = take(cursor, 32);
    for (int field = 0; field < COMMAND_FIELDS; field++)
        header->command_states[field] = take(cursor, 10);
    take(cursor, 2);
    return size;
}

/* The shares fill the rest of the header. With no room at all, they are all 0. */
static gboolean read_packed_shares(struct cursor *cursor, struct block_header *header)
{
    if (cursor->bit == cursor->end_bit)
        return TRUE;
    for (int alphabet = 0; alphabet < ALPHABETS; alphabet++)
        for (guint symbol = 0; symbol < lzfse_alphabets[alphabet].symbols; symbol++)
            header->shares[alphabet][symbol] = take_share(cursor);
    return cursor->bit <= cursor->end_bit && cursor->end_bit - cursor->bit < 8;
}

static gboolean is_within_limits(const struct block_header *header)
{
    for (int alphabet = 0; alphabet < ALPHABETS; alphabet++) {
        guint32 states = 1U << lzfse_alphabets[alphabet].state_bits, owned = 0;
        for (guint symbol = 0; symbol < lzfse_alphabets[alphabet].symbols; symbol++)
            owned += header->shares[alphabet][symbol];
        if (owned > states ||
            (alphabet < COMMAND_FIELDS && header->command_states[alphabet] >= states))
            return FALSE;
    }
    for (int lane = 0; lane < LITERAL_LANES; lane++)
        if (header->literal_states[lane] >= MOST_STATES)
            return FALSE;
    return header->literals <= BLOCK_MOST_LITERALS && header->commands <= BLOCK_MOST_COMMANDS &&
           header->literal_payload.unused_bits < 8 && header->command_payload.unused_bits < 8;
}

enum header_status lzfse_header_read(const guint8 *data, gsize size, struct block_header *header,
                                     gsize *header_size)
{
    struct cursor cursor = {data, (gsize)MAGIC_SIZE * 8, size * 8};
    *header = (struct block_header){.plain_size = take(&cursor, 32)};
    gboolean is_plain = memcmp(data, MAGIC_PLAIN_HEADER, MAGIC_SIZE) == 0;
    *header_size = is_plain ? PLAIN_HEADER_SIZE : read_packed_fields(&cursor, header);
    if (size < MAX(*header_size, PACKED_FIELDS_SIZE))
        return HEADER_CUT_SHORT;

    cursor.end_bit = *header_size * 8;
    if (is_plain)
        read_plain(&cursor, header);
    else if (!read_packed_shares(&cursor, header))
        return HEADER_DAMAGED;
    return is_within_limits(header) ? HEADER_VALID : HEADER_DAMAGED;
}

void lzfse_header_write(const struct block_header *header, GByteArray *out)
{
    g_autoptr(GByteArray) shares = g_byte_array_new();
    struct bit_writer writer = {shares};
    for (int alphabet = 0; alphabet < ALPHABETS; alphabet++)
        for (guint symbol = 0; symbol < lzfse_alphabets[alphabet].symbols; symbol++)
            put_share(&writer, header->shares[alphabet][symbol]);
    bits_finish(&writer);

    g_byte_array_append(out, (const guint8 *)MAGIC_PACKED_HEADER, MAGIC_SIZE);
    writer = (struct bit_writer){out};
    bits_put(&writer, header->plain_size, 32);
    bits_put(&writer, header->literals, 20);
    bits_put(&writer, header->literal_payload.bytes, 20);
    bits_put(&writer, header->commands, 20);
    bits_put(&writer, 7 - header->literal_payload.unused_bits, 4);
    for (int lane = 0; lane < LITERAL_LANES; lane++)
        bits_put(&writer, header->literal_states[lane], 10);
    bits_put(&writer, header->command_payload.bytes, 20);
    bits_put(&writer, 7 - header->command_payload.unused_bits, 4);
    bits_put(&writer, PACKED_FIELDS_SIZE + shares->len, 32);
    for (int field = 0; field < COMMAND_FIELDS; field++)
        bits_put(&writer, header->command_states[field], 10);
    bits_finish(&writer);
    g_byte_array_append(out, shares->data, shares->len);
}
