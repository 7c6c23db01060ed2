/* Inside a compiler, opens the file for its timings on its behalf. So that file is no access of the
 * build, lands in the log folder whatever the compiler meant to call it, and cannot fail to open.
 */
#include "request.h"

#include "compiler_traces.h"
#include "scratch.h"
#include "settings.h"
#include "shim.h"
#include "sys.h"

#include <unistd.h>

#define COMMAND_LINE_ROOM (4UL << 20)

static int open_or_discard(const char *path, int flags)
{
    int fd = sys_open(AT_FDCWD, path, flags);
    return fd >= 0 ? fd : sys_open(AT_FDCWD, "/dev/null", O_WRONLY);
}

/* The path that CLANG_CARRIER has brought into this process, or NULL. */
static const char *find_carried_path(char *memory)
{
    const char *end = memory + sys_read_file("/proc/self/cmdline", memory, COMMAND_LINE_ROOM);
    bool has_carrier = false;
    for (const char *word = memory; word < end; word += strlen(word) + 1) {
        if (has_carrier && text_after(text_base_name(word), COMPILER_FILE_PREFIX))
            return word;
        has_carrier |= text_equal(word, CLANG_CARRIER);
    }
    return NULL;
}

/* Its usual folder may belong to another user, which would stop emcc. */
static const char *find_emscripten_path(const char *name, char *memory)
{
    struct text path = text_in(memory, PATH_MAX);
    text_add(&path, setting(SETTING_FOLDER));
    text_add(&path, "/");
    text_add(&path, name);
    return settings_variable(environ, EMPROFILE_MARK) && !path.overflowed ? path.data : NULL;
}

int compiler_traces_open(const char *path, int flags)
{
    if (!(flags & O_CREAT) || !shim_active() || !request_is_enabled() || !sys_readable_string(path))
        return -1;
    const char *name = text_base_name(path);
    if (text_after(name, COMPILER_FILE_PREFIX) && text_after(path, setting(SETTING_FOLDER)))
        return open_or_discard(path, flags);
    if (!text_ends_with(name, COMPILER_TRACE_SUFFIX))
        return -1;

    struct scratch *scratch = scratch_take(COMMAND_LINE_ROOM);
    if (!scratch)
        return -1;
    const char *ours = text_after(name, EMSCRIPTEN_LOG_PREFIX)
                           ? find_emscripten_path(name, scratch->data)
                           : find_carried_path(scratch->data);
    int fd = ours ? open_or_discard(ours, flags) : -1;
    scratch_return(scratch);
    return fd;
}
