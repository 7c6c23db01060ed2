/* An instruction is an opcode, up to two more bytes, and its literals. With L a count of literals,
 * M a match length and D a distance, the forms are, by precedence:
 *
 *     00000110                       the end; seven bytes of padding follow
 *     00001110, 00010110             nothing
 *     00xxx110, 0111xxxx, 1101xxxx   undefined
 *     1110LLLL                       literals only; if L is 0, it is 16 plus the next byte
 *     1111MMMM                       a match at the last distance; likewise
 *     101LLMMM DDDDDDMM DDDDDDDD     the last two bytes are one little-endian number
 *     LLMMM110                       the last distance
 *     LLMMM111 DDDDDDDD DDDDDDDD     little-endian
 *     LLMMMDDD DDDDDDDD              big-endian
 *
 * In the last four, M counts from 3. */
#include "lzvn.h"

#define OPCODE_END 0x06
#define END_SIZE 8
#define LONGEST_INSTRUCTION 3

struct instruction {
    guint size; /* Without its literals; 0 if the opcode is undefined. */
    guint literals, match, distance;
};

static struct instruction read_instruction(const guint8 *code, guint last_distance)
{
    guint opcode = code[0], high = opcode >> 4, low = opcode & 0xf, word = code[1] | code[2] << 8;
    if (opcode == 0x0e || opcode == 0x16)
        return (struct instruction){1, 0, 0, last_distance};
    if ((opcode & 0xc7) == 0x06 || high == 0x7 || high == 0xd)
        return (struct instruction){0};
    if (high >= 0xe) {
        guint size = low ? 1 : 2, count = low ? low : 16U + code[1];
        return high == 0xe ? (struct instruction){size, count, 0, last_distance}
                           : (struct instruction){size, 0, count, last_distance};
    }
    if (opcode >> 5 == 5)
        return (struct instruction){3, opcode >> 3 & 3, ((opcode & 7) << 2 | (word & 3)) + 3,
                                    word >> 2};

    guint literals = opcode >> 6, match = (opcode >> 3 & 7) + 3;
    switch (opcode & 7) {
    case 6:
        return (struct instruction){1, literals, match, last_distance};
    case 7:
        return (struct instruction){3, literals, match, word};
    default:
        return (struct instruction){2, literals, match, (opcode & 7) << 8 | code[1]};
    }
}

gboolean lzvn_decode(const guint8 *payload, gsize size, struct window *window)
{
    /* The end is longer than any instruction, so a sound payload always has these bytes left. */
    G_STATIC_ASSERT(END_SIZE >= LONGEST_INSTRUCTION);
    guint distance = 0;
    for (gsize at = 0; at + END_SIZE <= size;) {
        if (payload[at] == OPCODE_END)
            return at + END_SIZE == size;
        struct instruction next = read_instruction(payload + at, distance);
        at += next.size;
        if (!next.size || next.literals > size - at ||
            !window_add_literals(window, payload + at, next.literals) ||
            !window_add_match(window, next.distance, next.match))
            return FALSE;
        at += next.literals;
        distance = next.distance;
    }
    return FALSE;
}
