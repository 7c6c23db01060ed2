/* Keeps the sampler's signal out of the host's sight. A host that asks is told that the signal has
 * its default action; one that sets an action ends the sampling; one that blocks it pauses it. */
#include "real.h"
#include "sampler/sampler.h"
#include "sampler/threads.h"
#include "text.h"

#include <errno.h>

sighandler_t bsd_signal(int number, sighandler_t handler);

SHIM_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (number == SAMPLER_SIGNAL && action)
        sampler_stop();
    int result = REAL(sigaction)(number, action, before);
    if (number == SAMPLER_SIGNAL && result == 0 && before &&
        sampler_owns_handler(before->sa_handler))
        memset(before, 0, sizeof *before);
    return result;
}

static sighandler_t set_handler(sighandler_t (*real)(int, sighandler_t), int number,
                                sighandler_t handler)
{
    if (number == SAMPLER_SIGNAL)
        sampler_stop();
    sighandler_t before = real(number, handler);
    return sampler_owns_handler(before) ? SIG_DFL : before;
}

#define HANDLER_HOOK(name)                                                                         \
    SHIM_EXPORT sighandler_t name(int number, sighandler_t handler)                                \
    {                                                                                              \
        return set_handler(REAL(name), number, handler);                                           \
    }

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
HANDLER_HOOK(signal)
HANDLER_HOOK(bsd_signal)
HANDLER_HOOK(sysv_signal)
HANDLER_HOOK(__sysv_signal)
HANDLER_HOOK(sigset)

static int set_mask(int (*real)(int, const sigset_t *, sigset_t *), int how, const sigset_t *mask,
                    sigset_t *before)
{
    if (!mask || !sampler_is_running())
        return real(how, mask, before);

    bool is_named = *(const uint64_t *)mask >> (SAMPLER_SIGNAL - 1) & 1;
    if (is_named && (how == SIG_BLOCK || how == SIG_SETMASK))
        thread_hold(thread_current(), HOLD_BLOCKED);
    int result = real(how, mask, before);
    if (result == 0 && how == (is_named ? SIG_UNBLOCK : SIG_SETMASK))
        thread_resume(thread_current(), HOLD_BLOCKED);
    return result;
}

SHIM_EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *before)
{
    return set_mask(REAL(sigprocmask), how, mask, before);
}

SHIM_EXPORT int pthread_sigmask(int how, const sigset_t *mask, sigset_t *before)
{
    return REAL(pthread_sigmask) ? set_mask(REAL(pthread_sigmask), how, mask, before) : ENOSYS;
}

/* dash blocks signals with sigprocmask and lets them in again with this. */
SHIM_EXPORT int sigsetmask(int mask)
{
    bool blocks = (unsigned)mask >> (SAMPLER_SIGNAL - 1) & 1;
    struct thread *thread = sampler_is_running() ? thread_current() : NULL;
    if (blocks)
        thread_hold(thread, HOLD_BLOCKED);
    int before = REAL(sigsetmask)(mask);
    if (!blocks)
        thread_resume(thread, HOLD_BLOCKED);
    return before;
}
