/* All the code that the programs of a build ran, in one address space.
 *
 * Each version of a file gets a number, and a code address is that number above the address within
 * the file. So a module is loaded once, and what the unwinder learned of it in one process holds in
 * every other. Many threads may use this at once. */
#pragma once
#include "../symbols/module.h"
#include "toolprof/sample_log.h"

#define CODE_FILE_SHIFT LOG_ADDRESS_BITS

typedef struct code Code;

struct code_file {
    guint64 base;   /* The code address of its address 0. */
    char *path;     /* Not absolute for memory that is no file. */
    Module *module; /* NULL if it has changed or cannot be read. */
};

Code *code_new(void);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

/* The code address of the start of a mapping, or 0 if there is no room for another file. */
guint64 code_add_mapping(Code *code, const struct log_mapping *mapping, const char *path);

/* Borrowed. NULL if `address` is no code address. */
const struct code_file *code_file_at(const Code *code, guint64 address);

/* Functions are numbered as they are first met. Those below FIRST_REAL_FUNCTION stand for time
 * that no real function can be given. */
enum {
    INCOMPLETE_FUNCTION,
    START_UP_FUNCTION,
    UNSAMPLED_FUNCTION,
    FIRST_REAL_FUNCTION,
};

/* `start` is a code address. A file's base stands for all its code that cannot be told apart. */
guint32 code_function_number(Code *code, guint64 start);
guint64 code_function_start(Code *code, guint32 number);
