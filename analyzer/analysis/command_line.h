/* What a command line says about the work that it does. */
#pragma once
#include "toolprof/trace.h"

/* The arguments that name source files, in order. The text is borrowed from the trace. */
GPtrArray *command_line_sources(const Trace *trace, const struct trace_process *process);

/* The value of -o, or the archive of an archiver. Otherwise NULL. */
const char *command_line_output(const Trace *trace, const struct trace_process *process);

/* A few words that tell a process from the others: "cc1plus gtest-all.cc". */
char *command_line_label(const Trace *trace, const struct trace_process *process);

/* The whole command, quoted so that a shell would read it back as it was. */
char *command_line_quoted(const Trace *trace, const struct trace_process *process);
