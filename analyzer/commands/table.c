#include "command.h"

extern const struct command command_export;
extern const struct command command_summary;

/* In the order of --help. */
/* clang-format off */
const struct command *const commands[] = {
    &command_summary,
    &command_export,
    NULL,
};
/* clang-format on */

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (g_str_equal((*command)->name, name))
            return *command;
    return NULL;
}
