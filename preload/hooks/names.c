/* The calls that change what a path leads to. */
#include "files.h"
#include "real.h"
#include "sys.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A hook that runs `then` if the real call succeeds. */
#define HOOK(name, parameters, arguments, then)                                                    \
    SHIM_EXPORT int name parameters                                                                \
    {                                                                                              \
        int result = REAL(name) arguments;                                                         \
        if (result == 0)                                                                           \
            (then);                                                                                \
        return result;                                                                             \
    }

HOOK(chdir, (const char *path), (path), files_forget_paths())
HOOK(fchdir, (int fd), (fd), files_forget_paths())

HOOK(rename, (const char *from, const char *to), (from, to),
     files_renamed(AT_FDCWD, from, AT_FDCWD, to))
HOOK(renameat, (int from_folder, const char *from, int to_folder, const char *to),
     (from_folder, from, to_folder, to), files_renamed(from_folder, from, to_folder, to))

HOOK(link, (const char *from, const char *to), (from, to),
     files_linked(AT_FDCWD, from, AT_FDCWD, to))
HOOK(linkat, (int from_folder, const char *from, int to_folder, const char *to, int flags),
     (from_folder, from, to_folder, to, flags), files_linked(from_folder, from, to_folder, to))
HOOK(symlink, (const char *contents, const char *path), (contents, path),
     files_symlinked(AT_FDCWD, path))
HOOK(symlinkat, (const char *contents, int folder, const char *path), (contents, folder, path),
     files_symlinked(folder, path))

HOOK(unlink, (const char *path), (path), files_deleted(AT_FDCWD, path))
HOOK(remove, (const char *path), (path), files_deleted(AT_FDCWD, path))
HOOK(unlinkat, (int folder, const char *path, int flags), (folder, path, flags),
     flags &AT_REMOVEDIR ? files_forget_paths() : files_deleted(folder, path))

SHIM_EXPORT int renameat2(int from_folder, const char *from, int to_folder, const char *to,
                          unsigned flags)
{
    if (!REAL(renameat2)) {
        errno = ENOSYS;
        return -1;
    }
    int result = REAL(renameat2)(from_folder, from, to_folder, to, flags);
    if (result == 0 && (flags & RENAME_EXCHANGE)) {
        files_linked(from_folder, from, to_folder, to);
        files_linked(to_folder, to, from_folder, from);
        files_forget_paths();
    } else if (result == 0) {
        files_renamed(from_folder, from, to_folder, to);
    }
    return result;
}
