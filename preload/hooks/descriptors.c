/* Follows a written file from descriptor to descriptor, as shells move it, to its last close. */
#include "files.h"
#include "real.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

/* Before the call: after it, another thread may have the descriptor already. */
SHIM_EXPORT int close(int fd)
{
    files_closed(fd);
    return REAL(close)(fd);
}

static int duplicated(int fd, int copy)
{
    files_duplicated(fd, copy);
    return copy;
}

SHIM_EXPORT int dup(int fd)
{
    return duplicated(fd, REAL(dup)(fd));
}

SHIM_EXPORT int dup2(int fd, int copy)
{
    return duplicated(fd, REAL(dup2)(fd, copy));
}

SHIM_EXPORT int dup3(int fd, int copy, int flags)
{
    return duplicated(fd, REAL(dup3)(fd, copy, flags));
}

/* The third argument is passed on as the C library itself takes it: as one word. */
#define FCNTL_HOOK(name)                                                                           \
    SHIM_EXPORT int name(int fd, int command, ...)                                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, command);                                                                   \
        int result = (REAL(name) ? REAL(name) : REAL(fcntl))(fd, command, va_arg(rest, void *));   \
        va_end(rest);                                                                              \
        return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? duplicated(fd, result) : result; \
    }

FCNTL_HOOK(fcntl)
FCNTL_HOOK(fcntl64)
