/* What kind of tool a program is, judged by its name. */
#pragma once
#include "toolprof/trace.h"

enum tool_kind {
    TOOL_OTHER,
    TOOL_COMPILER, /* Does the compiling itself: cc1plus, rustc, and clang, which also drives. */
    TOOL_DRIVER,   /* Starts compilers and linkers: gcc, collect2, emcc. */
    TOOL_ASSEMBLER,
    TOOL_LINKER,
    TOOL_ARCHIVER,
    TOOL_SCHEDULER, /* Starts steps: make, ninja, cargo, xargs. */
    TOOL_CONFIGURE, /* cmake, meson, configure. */
    TOOL_WRAPPER,   /* Stands in front of a tool: libtool, ccache, env. */
    TOOL_SHELL,
    TOOL_SCRIPT, /* An interpreter other than a shell. */
    TOOL_KINDS,
};

/* Sees through version and target affixes, as in x86_64-linux-gnu-gcc-12. */
enum tool_kind tool_kind_of_name(const char *name);
/* By its name or, for a script whose name says nothing, by its interpreter. */
enum tool_kind tool_kind_of(const Trace *trace, const struct trace_process *process);
const char *tool_kind_name(enum tool_kind kind);

/* The known tool that `name` is a form of: "gcc" for x86_64-linux-gnu-gcc-12. Otherwise NULL. */
const char *tool_plain_name(const char *name);
