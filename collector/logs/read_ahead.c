/* Two trays take turns: one is being filled while the other is emptied. */
#include "read_ahead.h"

#include "toolprof/file.h"

#define TRAY_LOGS 64
#define TRAY_BYTES (16 << 20) /* Large logs come a few at a time. */

struct tray {
    GPtrArray *paths;
    guint first, count;
    struct unpacked_log logs[TRAY_LOGS];
};

struct read_ahead {
    struct tray trays[2];
    struct tray *served, *filling;
    guint taken;
    GThread *thread; /* At work on `filling`, unless no thread could be had. */
};

static gpointer fill_tray(gpointer data)
{
    struct tray *tray = data;
    gsize total = 0;
    for (tray->count = 0; tray->count < TRAY_LOGS && total < TRAY_BYTES &&
                          tray->first + tray->count < tray->paths->len;
         tray->count++) {
        struct unpacked_log *log = &tray->logs[tray->count];
        log->path = tray->paths->pdata[tray->first + tray->count];
        g_clear_error(&log->error);
        if (log->records && log->records->room > TRAY_BYTES / TRAY_LOGS)
            g_clear_pointer(&log->records, records_free);
        if (!log->records)
            log->records = records_new();

        g_autoptr(GBytes) bytes = file_read(log->path, &log->error);
        gsize size = 0;
        const void *contents = bytes ? g_bytes_get_data(bytes, &size) : NULL;
        log->damage = records_read(log->records, contents, size);
        log->size = size;
        total += MAX(size, log->records->room);
    }
    return NULL;
}

static void start_filling(ReadAhead *reader)
{
    reader->filling->first = reader->served->first + reader->served->count;
    reader->thread = g_thread_try_new("read", fill_tray, reader->filling, NULL);
}

ReadAhead *read_ahead_new(GPtrArray *paths)
{
    ReadAhead *reader = g_new0(ReadAhead, 1);
    reader->served = &reader->trays[0];
    reader->filling = &reader->trays[1];
    reader->served->paths = reader->filling->paths = paths;
    return reader;
}

const struct unpacked_log *read_ahead_next(ReadAhead *reader)
{
    if (reader->taken == reader->served->count) {
        if (reader->thread)
            g_thread_join(reader->thread);
        else
            fill_tray(reader->filling);
        struct tray *emptied = reader->served;
        reader->served = reader->filling;
        reader->filling = emptied;
        reader->taken = 0;
        start_filling(reader);
    }
    return reader->served->count ? &reader->served->logs[reader->taken++] : NULL;
}

void read_ahead_free(ReadAhead *reader)
{
    if (reader->thread)
        g_thread_join(reader->thread);
    for (struct tray *tray = reader->trays; tray < reader->trays + 2; tray++) {
        for (struct unpacked_log *log = tray->logs; log < tray->logs + TRAY_LOGS; log++) {
            g_clear_error(&log->error);
            g_clear_pointer(&log->records, records_free);
        }
    }
    g_free(reader);
}
