/* The collector's first stage, on batches made here. */
#include "../../collector/logs/records.h"

#include <zstd.h>

#define FRAMES 3

struct small_batch {
    struct log_batch batch;
    struct log_record record;
};

static struct small_batch batch_at(gint64 time_ns)
{
    return (struct small_batch){{LOG_MAGIC, LOG_VERSION},
                                {sizeof(struct log_record), LOG_FORK, 0, time_ns}};
}

static void append_frame(GByteArray *log, const void *contents, gsize size)
{
    guint8 frame[256];
    g_byte_array_append(log, frame, ZSTD_compress(frame, sizeof frame, contents, size, 1));
}

static void test_a_cut_keeps_whole_frames(void)
{
    g_autoptr(GByteArray) log = g_byte_array_new();
    gsize ends[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        struct small_batch batch = batch_at(FRAMES - i);
        append_frame(log, &batch, sizeof batch);
        ends[i] = log->len;
    }
    g_autoptr(Records) records = records_new();
    guint whole = 0;
    for (gsize size = 1; size <= log->len; size++) {
        gboolean ends_frame = size == ends[whole];
        whole += ends_frame;
        g_autofree void *cut = g_memdup2(log->data, size);
        g_assert_cmpint(records_read(records, cut, size), ==, ends_frame ? LOG_WHOLE : LOG_TORN);
        g_assert_cmpuint(records->list->len, ==, whole);
    }
    for (int i = 0; i < FRAMES; i++)
        g_assert_cmpint(g_array_index(records->list, struct record, i).header->time_ns, ==, i + 1);
}

static void test_a_record_may_not_leave_its_frame(void)
{
    g_autoptr(GByteArray) log = g_byte_array_new();
    struct small_batch batch = batch_at(1);
    batch.record.size += 8;
    append_frame(log, &batch, sizeof batch);
    g_autoptr(Records) records = records_new();
    g_assert_cmpint(records_read(records, log->data, log->len), ==, LOG_TORN);
    g_assert_cmpuint(records->list->len, ==, 0);
}

static void test_a_log_that_unpacks_beyond_the_limit(void)
{
    static char zeros[LOG_BATCH_MAX];
    g_autoptr(GByteArray) frame = g_byte_array_new();
    g_autoptr(GByteArray) log = g_byte_array_new();
    append_frame(frame, zeros, sizeof zeros);
    for (int i = 0; i < 70000; i++)
        g_byte_array_append(log, frame->data, frame->len);
    g_autoptr(Records) records = records_new();
    g_assert_cmpint(records_read(records, log->data, log->len), ==, LOG_TOO_LARGE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/log/cut", test_a_cut_keeps_whole_frames);
    g_test_add_func("/log/record-too-long", test_a_record_may_not_leave_its_frame);
    g_test_add_func("/log/too-large", test_a_log_that_unpacks_beyond_the_limit);
    return g_test_run();
}
