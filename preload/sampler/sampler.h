/* Samples the stacks of a program: copy now, unwind later.
 *
 * A timer on each thread's own CPU clock signals that thread, so no sleeping thread is woken. The
 * handler copies what an unwinder will need, and the collector does the rest. */
#pragma once
#include <signal.h>
#include <stdbool.h>

/* Ignored by default, so it kills nobody even where the host resets it behind our back. */
#define SAMPLER_SIGNAL SIGURG

/* Whether TOOLPROF_SAMPLE asks for the program that was run as `file` and is really `exe`. */
bool sampler_is_wanted(const char *file, const char *exe);

/* On the main thread, before `main`. The calls below do nothing unless this one was made. */
void sampler_start(void);
bool sampler_is_running(void);

/* The host wants the signal for itself. */
void sampler_stop(void);
bool sampler_owns_handler(sighandler_t handler);

/* On older kernels, a signal restarts a fork, and a large one would never end. */
void sampler_before_fork(void);
void sampler_after_fork_in_parent(void);
void sampler_after_fork_in_child(void);
