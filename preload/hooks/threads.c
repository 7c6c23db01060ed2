/* Gives each new thread of a sampled program its timer, and notices libraries that go away. */
#include "sampler/threads.h"
#include "real.h"
#include "sampler/mappings.h"
#include "sampler/sampler.h"
#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <threads.h>

/* glibc keeps a thread's descriptor, which is smaller than this, at the top of its stack. */
#define DESCRIPTOR_ROOM 8192
/* For the frames that call a thread's routine. The descriptor above them is larger than this. */
#define OUTER_FRAMES_ROOM 2048

static void *run_sampled(void *entry)
{
    struct thread *thread = entry;
    void *(*routine)(void *) = thread->routine;
    void *argument = thread->argument;
    uintptr_t low = (uintptr_t)REAL(pthread_self)() + DESCRIPTOR_ROOM - thread->stack_size;
    uintptr_t top = (uintptr_t)__builtin_frame_address(0) + OUTER_FRAMES_ROOM;
    thread_begin(thread, top - low > SAMPLED_STACK_MAX && low < top ? top - SAMPLED_STACK_MAX : low,
                 top);
    return routine(argument); /* A tail call, so no frame of ours stays on the stack. */
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (attributes) {
        REAL(pthread_attr_getstacksize)(attributes, &size);
    } else if (REAL(pthread_attr_init)(&defaults) == 0) {
        REAL(pthread_attr_getstacksize)(&defaults, &size);
        REAL(pthread_attr_destroy)(&defaults);
    }
    return size;
}

/* NULL if the thread is to run unsampled. */
static struct thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument)
{
    if (!sampler_is_running() || shim_is_borrowed())
        return NULL;
    size_t stack_size = stack_size_of(attributes);
    struct thread *thread = stack_size < SAMPLED_STACK_MIN ? NULL : thread_reserve();
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->stack_size = stack_size;
    }
    return thread;
}

SHIM_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                               void *(*routine)(void *), void *argument)
{
    /* Before glibc 2.34, a program without libpthread may test for this function and find ours. */
    if (!REAL(pthread_create))
        return EAGAIN;
    struct thread *thread = prepare(attributes, routine, argument);
    if (!thread)
        return REAL(pthread_create)(id, attributes, routine, argument);
    int failure = REAL(pthread_create)(id, attributes, run_sampled, thread);
    if (failure)
        thread_release(thread);
    return failure;
}

/* Its routine returns an int, in the register that holds a pointer otherwise. */
SHIM_EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = prepare(NULL, routine, argument);
    if (!thread)
        return REAL(thrd_create)(id, routine, argument);
    int result = REAL(thrd_create)(id, (thrd_start_t)(void *)run_sampled, thread);
    if (result != thrd_success)
        thread_release(thread);
    return result;
}

/* The next library may get the same addresses. Unlike dlopen, this does not care who calls it. */
SHIM_EXPORT int dlclose(void *library)
{
    int result = REAL(dlclose)(library);
    if (sampler_is_running())
        mappings_after_unload();
    return result;
}
