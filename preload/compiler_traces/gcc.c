/* Gives cc1 and cc1plus our plugin. That is below ccache and the driver, so neither sees it. */
#include "request.h"

#include "settings.h"
#include "sys.h"

#include <unistd.h>

static const struct rule rules[] = {
    {"-E", FACT_NO_WORK},
    {"--help*", FACT_NO_WORK},
    {"--version", FACT_NO_WORK},
    /* These list the plugins that are loaded. -v gives the first. */
    {"-version", FACT_SHOWS_WORDS},
    {"-fverbose-asm", FACT_SHOWS_WORDS},
    {"-fdiagnostics-format=sarif*", FACT_SHOWS_WORDS},
    {0},
};

static unsigned visit(const char *word, void *unused)
{
    (void)unused;
    return rules_match(rules, word);
}

static bool read_identity(const char *path, char *out)
{
    int fd = sys_open(AT_FDCWD, path, O_RDONLY);
    if (fd < 0)
        return false;
    long size = SYS(SYS_read, fd, out, GCC_IDENTITY_BYTES);
    sys_close(fd);
    return size == GCC_IDENTITY_BYTES;
}

const char *request_for_gcc(struct request *request)
{
    unsigned facts = request_scan(request, visit, NULL);
    if (facts & FACT_NO_WORK)
        return NULL;

    /* A plugin that fails to load fails the compile. */
    char *expected = request->buffer, *actual = expected + GCC_IDENTITY_BYTES;
    struct text identity = text_in(request->word, sizeof request->word);
    text_add(&identity, settings_shim_folder());
    text_add(&identity, GCC_PLUGIN_NAME ".");
    text_add(&identity, request->name);
    struct text option = text_in(request->plugin, sizeof request->plugin);
    text_add(&option, "-fplugin=");
    const char *plugin = option.data + option.length;
    text_add(&option, settings_shim_folder());
    text_add(&option, GCC_PLUGIN_FILE);
    if (!read_identity(identity.data, expected) || SYS(SYS_faccessat, AT_FDCWD, plugin, R_OK) != 0)
        return REASON_NO_PLUGIN;
    if (!read_identity(request->real_path, actual) ||
        memcmp(expected, actual, GCC_IDENTITY_BYTES) != 0)
        return REASON_OTHER_GCC;
    if (facts_objection(facts))
        return facts_objection(facts);

    request_add(request, option.data);
    request_add(request, request_output(request, "-fplugin-arg-" GCC_PLUGIN_NAME
                                                 "-" GCC_PLUGIN_OUTPUT_KEY "="));
    return NULL;
}
