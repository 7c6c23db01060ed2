/* The ways out that run no exit handlers. How any other process ended, its parent records. */
#include "real.h"
#include "shim.h"

#include <stdlib.h>
#include <unistd.h>

#define EXIT_HOOK(name)                                                                            \
    SHIM_EXPORT void name(int status)                                                              \
    {                                                                                              \
        shim_finish(status & 0xff);                                                                \
        REAL(name)(status);                                                                        \
        __builtin_unreachable();                                                                   \
    }

EXIT_HOOK(_exit)
EXIT_HOOK(_Exit)
EXIT_HOOK(quick_exit)
