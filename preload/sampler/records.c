#include "records.h"

#include "sys.h"
#include "writer.h"

#include <stdatomic.h>

static atomic_ulong next_sequence;

void records_write(enum log_type type, void *body, size_t size, const void *rest, size_t rest_size)
{
    *(uint64_t *)body = next_sequence++;
    struct writer writer;
    if (!writer_begin(&writer, sys_now_ns()))
        return;
    writer_record(&writer, type, 0, body, size);
    writer_bytes(&writer, rest, rest_size);
    writer_end(&writer, WRITE_LATER);
}

void records_after_fork(void)
{
    next_sequence = 0;
}
