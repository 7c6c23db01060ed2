/* Positions whose next four bytes hash alike are chained, nearest first. A match is put off by a
 * byte for as long as that gives a better one. */
#include "matcher.h"

#include "block.h"

#define SHORTEST_MATCH 4
#define HASH_BITS 17
#define CHAIN_SLOTS (1 << 18)
#define MOST_PROBES 16
/* Rough prices in bits, for comparing matches. */
#define LITERAL_BITS 6
#define COMMAND_BITS 9

G_STATIC_ASSERT(CHAIN_SLOTS > FARTHEST_MATCH);

/* Positions are stored plus one, so that 0 is none. */
struct matcher {
    const guint8 *data;
    gsize size, chained;
    guint32 latest[1 << HASH_BITS];
    guint32 earlier[CHAIN_SLOTS];
};

Matcher *matcher_new(const guint8 *data, gsize size)
{
    Matcher *matcher = g_new0(Matcher, 1);
    matcher->data = data;
    matcher->size = size;
    return matcher;
}

static guint32 *latest_like(Matcher *matcher, gsize at)
{
    guint32 word;
    memcpy(&word, matcher->data + at, sizeof word);
    return &matcher->latest[GUINT32_FROM_LE(word) * 0x9e3779b1U >> (32 - HASH_BITS)];
}

static void chain_up_to(Matcher *matcher, gsize end)
{
    for (; matcher->chained < end; matcher->chained++) {
        guint32 *latest = latest_like(matcher, matcher->chained);
        matcher->earlier[matcher->chained % CHAIN_SLOTS] = *latest;
        *latest = (guint32)matcher->chained + 1;
    }
}

struct candidate {
    struct match match;
    int saved_bits;
};

static void consider(const Matcher *matcher, gsize at, guint32 distance, int distance_bits,
                     struct candidate *best)
{
    const guint8 *here = matcher->data + at, *there = here - distance;
    gsize longest = MIN(matcher->size - at, LONGEST_MATCH);
    guint32 length = 0;
    while (length < longest && here[length] == there[length])
        length++;
    int saved_bits = (int)length * LITERAL_BITS - COMMAND_BITS - distance_bits;
    if (saved_bits > best->saved_bits)
        *best = (struct candidate){{length, distance}, saved_bits};
}

static struct candidate best_at(Matcher *matcher, gsize at, guint32 cheap_distance)
{
    struct candidate best = {0};
    if (at + SHORTEST_MATCH > matcher->size)
        return best;
    if (cheap_distance)
        consider(matcher, at, cheap_distance, 0, &best);

    chain_up_to(matcher, at);
    guint32 link = *latest_like(matcher, at);
    for (int probe = 0; link && probe < MOST_PROBES && best.match.length < LONGEST_MATCH; probe++) {
        gsize distance = at - (link - 1);
        if (distance > FARTHEST_MATCH)
            break;
        consider(matcher, at, (guint32)distance, (int)g_bit_storage(distance) + 2, &best);
        link = matcher->earlier[(link - 1) % CHAIN_SLOTS];
    }
    return best;
}

struct match matcher_next(Matcher *matcher, gsize *at, guint32 cheap_distance)
{
    struct candidate best = best_at(matcher, *at, cheap_distance);
    for (; *at < matcher->size && best.match.length < LONGEST_MATCH; ++*at) {
        struct candidate later = best_at(matcher, *at + 1, cheap_distance);
        if (best.match.length && later.saved_bits <= best.saved_bits)
            break;
        best = later;
    }
    return best.match;
}
