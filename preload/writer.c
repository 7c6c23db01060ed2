#include "writer.h"

#include "log_file.h"
#include "scratch.h"
#include "shim.h"
#include "sys.h"
#include "text.h"

#include <limits.h>
#include <time.h>

#define PATIENCE_NAPS 200
#define NAP_NS 50000

static struct log_buffer shared;
static atomic_bool shared_is_busy;
static atomic_bool log_has_failed;

static struct log_record *open_record(const struct writer *writer)
{
    return (struct log_record *)(writer->buffer->records + writer->buffer->size);
}

static void close_record(struct writer *writer)
{
    struct log_buffer *buffer = writer->buffer;
    if (writer->end <= buffer->size)
        return;
    while (writer->end % 8)
        buffer->records[writer->end++] = '\0';
    open_record(writer)->size = (uint32_t)(writer->end - buffer->size);
    buffer->count++;
    atomic_store_explicit(&buffer->size, writer->end, memory_order_release);
}

/* When the process is out of descriptors, records can wait for a later try if `may_keep`. */
static void flush(struct writer *writer, bool may_keep)
{
    struct log_buffer *buffer = writer->buffer;
    if (!buffer->size)
        return;
    buffer->batch = (struct log_batch){
        .magic = LOG_MAGIC,
        .version = LOG_VERSION,
        .flags = (writer->is_borrowed ? LOG_BATCH_BORROWED : 0) |
                 (shim.records_files ? LOG_BATCH_FILES : 0),
    };
    shim_identify(&buffer->batch.self, &buffer->batch.parent);

    enum log_file_result result = log_file_append(buffer, buffer == &shared);
    if (result == LOG_FILE_BUSY && may_keep)
        return;
    if (result != LOG_FILE_WRITTEN)
        shim.lost_events += buffer->count;
    if (result == LOG_FILE_FAILED && !writer->is_borrowed)
        log_has_failed = true;
    buffer->size = writer->end = buffer->count = 0;
}

bool writer_begin(struct writer *writer, int64_t time_ns)
{
    if (log_has_failed)
        return false;
    *writer = (struct writer){.time_ns = time_ns, .is_borrowed = shim_is_borrowed()};
    if (!writer->is_borrowed && !atomic_exchange(&shared_is_busy, true)) {
        writer->buffer = &shared;
        writer->end = shared.size;
        return true;
    }
    writer->scratch = scratch_take(sizeof(struct log_buffer));
    if (!writer->scratch) {
        shim.lost_events++;
        return false;
    }
    writer->buffer = (struct log_buffer *)writer->scratch->data;
    writer->buffer->size = writer->buffer->count = 0;
    return true;
}

/* Its holder may be the very hook that we interrupted, which never lets go. Then its finished
 * records are copied; a reader is not misled by a file event that comes twice. */
static void rescue_shared(struct writer *writer)
{
    for (int naps = 0; naps < PATIENCE_NAPS; naps++) {
        if (!atomic_exchange(&shared_is_busy, true)) {
            flush(&(struct writer){.buffer = &shared}, true);
            shared_is_busy = false;
            return;
        }
        SYS(SYS_nanosleep, (&(struct timespec){0, NAP_NS}));
    }
    writer->buffer->size = shared.size;
    memcpy(writer->buffer->records, shared.records, writer->buffer->size);
    flush(writer, false);
}

void writer_end(struct writer *writer, enum write_urgency urgency)
{
    close_record(writer);
    if (!writer->scratch) {
        if (urgency != WRITE_LATER || shim.has_ended)
            flush(writer, true);
        atomic_store_explicit(&shared_is_busy, false, memory_order_release);
        return;
    }
    flush(writer, false);
    if (urgency == WRITE_LAST && !writer->is_borrowed)
        rescue_shared(writer);
    scratch_return(writer->scratch);
}

void writer_record(struct writer *writer, enum log_type type, int flags, const void *body,
                   size_t size)
{
    close_record(writer);
    if (writer->end + LOG_RECORD_MAX > sizeof writer->buffer->records)
        flush(writer, false);
    writer->end = writer->buffer->size;
    *open_record(writer) = (struct log_record){0, type, (uint16_t)flags, writer->time_ns};
    writer->end += sizeof(struct log_record);
    writer_bytes(writer, body, size);
}

char *writer_tail(const struct writer *writer, size_t *room)
{
    size_t limit = writer->buffer->size + LOG_RECORD_MAX;
    *room = limit > writer->end ? limit - writer->end : 0;
    return writer->buffer->records + writer->end;
}

void writer_advance(struct writer *writer, size_t size)
{
    writer->end += size;
}

void writer_bytes(struct writer *writer, const void *bytes, size_t size)
{
    size_t room = 0;
    char *tail = writer_tail(writer, &room);
    if (size && size <= room) {
        memcpy(tail, bytes, size);
        writer_advance(writer, size);
    }
}

/* No record holds more than four paths, so each has room. */
void writer_text(struct writer *writer, const char *text)
{
    size_t length = strlen(text);
    writer_bytes(writer, length < PATH_MAX ? text : "", length < PATH_MAX ? length + 1 : 1);
}

void writer_link(struct writer *writer, const char *link)
{
    size_t room = 0;
    char *tail = writer_tail(writer, &room);
    if (room >= PATH_MAX)
        writer_advance(writer, sys_read_link(link, tail, PATH_MAX) + 1);
}

void writer_descriptor_path(struct writer *writer, int fd)
{
    size_t room = 0;
    char *tail = writer_tail(writer, &room);
    if (room >= PATH_MAX)
        writer_advance(writer, sys_descriptor_path(fd, tail, PATH_MAX) + 1);
}

static void begin_arguments(struct writer *writer)
{
    writer_record(writer, LOG_ARGUMENTS, 0, &(struct log_arguments){0},
                  sizeof(struct log_arguments));
}

static void advance_arguments(struct writer *writer, size_t size)
{
    ((struct log_arguments *)(open_record(writer) + 1))->size += size;
    writer_advance(writer, size);
}

void writer_arguments(struct writer *writer, char *const *argv)
{
    begin_arguments(writer);
    for (; argv && *argv; argv++) {
        const char *rest = *argv;
        for (size_t left = strlen(rest) + 1; left;) {
            size_t room = 0;
            char *tail = writer_tail(writer, &room);
            size_t size = left < room ? left : room;
            memcpy(tail, rest, size);
            advance_arguments(writer, size);
            rest += size;
            left -= size;
            if (left)
                begin_arguments(writer);
        }
    }
}

void writer_arguments_from(struct writer *writer, const char *path)
{
    int fd = sys_open(AT_FDCWD, path, O_RDONLY);
    if (fd < 0)
        return;
    size_t room = 0;
    long size = 0;
    do {
        begin_arguments(writer);
        char *tail = writer_tail(writer, &room);
        size = SYS(SYS_read, fd, tail, room);
        advance_arguments(writer, size > 0 ? (size_t)size : 0);
    } while (size == (long)room);
    sys_close(fd);
}

void writer_event(int64_t time_ns, enum log_type type, const void *body, size_t size,
                  enum write_urgency urgency)
{
    struct writer writer;
    if (writer_begin(&writer, time_ns)) {
        writer_record(&writer, type, 0, body, size);
        writer_end(&writer, urgency);
    }
}

void writer_reset(void)
{
    shared.size = shared.count = 0;
    shared_is_busy = log_has_failed = false;
}
