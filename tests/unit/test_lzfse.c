/* The LZFSE codec: round trips, and the block kinds and faults that no sample has. */
#include "pgo/lzfse/block.h"
#include "pgo/lzfse/lzfse.h"

#define NO_LIMIT G_MAXSIZE
#define STREAM(text) (const guint8 *)(text), sizeof(text) - 1

static GBytes *assert_round_trip(const guint8 *data, gsize size)
{
    GBytes *packed = lzfse_compress(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) plain =
        lzfse_decompress(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), size, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), data, size);
    g_assert_cmpuint(g_bytes_get_size(packed), <=, size + 12);
    return packed;
}

/* Every order of magnitude up to 2^bits is as likely as any other. */
static guint any_size(GRand *random, int bits)
{
    return (guint)g_rand_int_range(random, 1, 1 << g_rand_int_range(random, 1, bits + 1));
}

/* Noise of a random alphabet, and copies of what came before. */
static GByteArray *make_text(GRand *random, guint size)
{
    GByteArray *text = g_byte_array_set_size(g_byte_array_new(), size);
    int letters = 1 + (int)any_size(random, 8), length_bits = g_rand_int_range(random, 3, 14);
    for (guint at = 0; at < size;) {
        guint distance = g_rand_boolean(random) ? any_size(random, 19) : G_MAXUINT;
        gboolean is_copy = distance <= at;
        for (guint end = at + any_size(random, length_bits); at < end && at < size; at++)
            text->data[at] =
                is_copy ? text->data[at - distance] : (guint8)g_rand_int_range(random, 0, letters);
    }
    return text;
}

static void test_any_text_comes_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < 300; round++) {
        g_autoptr(GByteArray) text = make_text(random, round < 20 ? round : any_size(random, 20));
        g_bytes_unref(assert_round_trip(text->data, text->len));
    }
}

static void test_the_farthest_match_and_no_farther(void)
{
    enum {
        REPEATED = 5000
    };
    gsize sizes[2];
    for (guint beyond = 0; beyond < 2; beyond++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        gsize distance = FARTHEST_MATCH + beyond;
        g_autofree guint8 *text = g_malloc0(distance + REPEATED);
        for (gsize i = 0; i < REPEATED; i++)
            text[i] = text[distance + i] = (guint8)g_rand_int(random);
        g_autoptr(GBytes) packed = assert_round_trip(text, distance + REPEATED);
        sizes[beyond] = g_bytes_get_size(packed);
    }
    g_assert_cmpuint(sizes[0], <, REPEATED * 3 / 2);
    g_assert_cmpuint(sizes[1], >, REPEATED * 2);
}

static void assert_gives(const guint8 *stream, gsize size, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) plain = lzfse_decompress(stream, size, NO_LIMIT, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), expected,
                    strlen(expected));
}

static void assert_refused(const guint8 *stream, gsize size, gsize limit, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(lzfse_decompress(stream, size, limit, &error));
    g_assert_nonnull(strstr(error->message, message));
}

static void test_every_lzvn_form(void)
{
    assert_gives(STREAM("bvx-\2\0\0\0ab"
                        "bvxn\x34\0\0\0\x2d\0\0\0"
                        "\x00\x02"      /* A short distance, into the block before. */
                        "\x0e\xe2xy"    /* Nothing; literals. */
                        "\x46z"         /* The last distance. */
                        "\x07\x0b\x00"  /* A long distance. */
                        "\xa8\x05\x00w" /* A middling one. */
                        "\xf2\xf0\x00"  /* Matches alone. */
                        "\xe0\x01-0123456789abcdef"
                        "\x06\0\0\0\0\0\0\0bvx$"),
                 "ab"
                 "aba"
                 "xy"
                 "zyzy"
                 "aba"
                 "wwwww"
                 "wwwwwwwwwwwwwwwwww"
                 "-0123456789abcdef");
}

static void put_field(GByteArray *out, guint32 value, guint size)
{
    guint32 little_endian = GUINT32_TO_LE(value);
    g_byte_array_append(out, (const guint8 *)&little_endian, size);
}

static void test_a_plain_header(void)
{
    g_autofree char *text = g_strnfill(3000, 'a');
    g_autoptr(GBytes) packed = lzfse_compress((const guint8 *)text, strlen(text));
    gsize size, header_size;
    const guint8 *stream = g_bytes_get_data(packed, &size);
    struct block_header header;
    g_assert_cmpint(lzfse_header_read(stream, size, &header, &header_size), ==, HEADER_VALID);

    g_autoptr(GByteArray) out = g_byte_array_append(g_byte_array_new(), STREAM("bvx1"));
    guint32 literal_bytes = header.literal_payload.bytes, rest = header.command_payload.bytes;
    const guint32 words[] = {header.plain_size, literal_bytes + rest, header.literals,
                             header.commands,   literal_bytes,        rest};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        put_field(out, words[i], 4);
    put_field(out, -header.literal_payload.unused_bits, 4);
    for (int lane = 0; lane < LITERAL_LANES; lane++)
        put_field(out, header.literal_states[lane], 2);
    put_field(out, -header.command_payload.unused_bits, 4);
    for (int field = 0; field < COMMAND_FIELDS; field++)
        put_field(out, header.command_states[field], 2);
    for (int alphabet = 0; alphabet < ALPHABETS; alphabet++)
        for (guint symbol = 0; symbol < lzfse_alphabets[alphabet].symbols; symbol++)
            put_field(out, header.shares[alphabet][symbol], 2);
    put_field(out, 0, 2);
    g_byte_array_append(out, stream + header_size, (guint)(size - header_size));
    assert_gives(out->data, out->len, text);
}

static void test_faults_are_named(void)
{
    g_autofree guint8 *zeros = g_malloc0(9000);
    g_autoptr(GBytes) packed = lzfse_compress(zeros, 9000);
    gsize size;
    const guint8 *stream = g_bytes_get_data(packed, &size);
    for (gsize kept = 0; kept < size; kept++)
        assert_refused(stream, kept, NO_LIMIT, "truncated");
    assert_refused(stream, size, 8999, "the limit is 8999");
    assert_refused(STREAM("bvx$x"), NO_LIMIT, "other data follows");
    assert_refused(STREAM("bvx-\0\0\0\0bvx9bvx$"), NO_LIMIT, "block at byte 8 is damaged");
    /* A match that reaches back before the start. */
    assert_refused(STREAM("bvxn\3\0\0\0\x0a\0\0\0\0\1\6\0\0\0\0\0\0\0bvx$"), NO_LIMIT, "damaged");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lzfse/any-text-comes-back", test_any_text_comes_back);
    g_test_add_func("/lzfse/the-farthest-match", test_the_farthest_match_and_no_farther);
    g_test_add_func("/lzfse/every-lzvn-form", test_every_lzvn_form);
    g_test_add_func("/lzfse/a-plain-header", test_a_plain_header);
    g_test_add_func("/lzfse/faults-are-named", test_faults_are_named);
    return g_test_run();
}
