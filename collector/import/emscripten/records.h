/* Cuts a log into records. It looks like a JSON array, but often is none. */
#pragma once
#include <cJSON.h>
#include <glib.h>

enum emscripten_op {
    OP_START,
    OP_EXIT,
    OP_SPAWN,
    OP_WAIT,
    OP_FINISH,
    OP_ENTER_BLOCK,
    OP_EXIT_BLOCK,
    OP_OTHER, /* Of a later Emscripten. */
};

/* Borrowed from the reader, until it reads the next one. */
struct emscripten_record {
    enum emscripten_op op;
    gint64 time_ns;           /* Unix time. */
    int tool_pid, writer_pid; /* They differ in a forked worker. */
    gboolean has_real_pid;    /* The test runner invents its own. */
    int target_pid;           /* Negative if invented. */
    gboolean has_status;
    int status;             /* A signal is negative. */
    const char *name;       /* Of a block. */
    const cJSON *arguments; /* The first of a list, or NULL. */
};

struct emscripten_reader {
    const char *at, *end;
    const char *next_start; /* Where a record is known to start, or `end`. */
    cJSON *json;
    guint damaged_records;
    int open_brackets;
};

struct emscripten_reader emscripten_reader_for(GBytes *bytes);
/* Skips and counts what is damaged. Call it until it returns FALSE; then nothing needs freeing.
 * Meanwhile, use no other reader, and no cJSON in another thread. */
gboolean emscripten_reader_next(struct emscripten_reader *reader, struct emscripten_record *record);
