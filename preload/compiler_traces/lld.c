/* Gives lld --time-trace, when it links ELF. */
#include "request.h"

#include "settings.h"
#include "sys.h"

#define OLDEST_VERSION 11
#define OLDEST_VERSION_WITH_PATH 15 /* Before it, the path has an option of its own. */
#define LONGEST_MARK 32

static const struct rule rules[] = {
    {"-o*", FACT_HAS_WORK},
    {"--output*", FACT_HAS_WORK},
    {"--help", FACT_NO_WORK},
    {"--version", FACT_NO_WORK},
    /* These emulations lead to another linker with other options. */
    {"i386pe*", FACT_NO_WORK},
    {"-mi386pe*", FACT_NO_WORK},
    {"thumb2pe", FACT_NO_WORK},
    {"arm64*", FACT_NO_WORK},
    {"mipspe", FACT_NO_WORK},
    {"--reproduce*", FACT_SHOWS_WORDS},
    {"-reproduce*", FACT_SHOWS_WORDS},
    {"--time-trace", FACT_OWN_TRACE},
    {"--time-trace=*", FACT_OWN_TRACE},
    {"--time-trace-*", FACT_UNSURE},
    {"--rsp-quoting*", FACT_UNSURE},
    {0},
};

static unsigned visit(const char *word, void *follows_m)
{
    bool is_emulation = *(bool *)follows_m;
    *(bool *)follows_m = text_equal(word, "-m");
    return word[0] == '-' || is_emulation ? rules_match(rules, word) : 0;
}

/* Most builds of lld have no version in their path, but all hold the text of their options. */
static int version_by_options(struct request *request)
{
    int fd = sys_open(AT_FDCWD, request->real_path, O_RDONLY), version = 0;
    for (long offset = 0; fd >= 0 && !version; offset += sizeof request->buffer - LONGEST_MARK) {
        long size = SYS(SYS_pread64, fd, request->buffer, sizeof request->buffer, offset);
        if (size <= 0)
            break;
        if (text_find(request->buffer, (size_t)size, "time-trace-file="))
            version = OLDEST_VERSION;
        else if (text_find(request->buffer, (size_t)size, "Record time trace to <file>"))
            version = OLDEST_VERSION_WITH_PATH;
    }
    if (fd >= 0)
        sys_close(fd);
    return version;
}

/* Where options may begin, or 0 if lld is not going to link ELF. */
static int find_position(char *const *argv)
{
    if (argv[1] && text_equal(argv[1], "-flavor"))
        return argv[2] && text_equal(argv[2], "gnu") ? 3 : 0;
    const char *name = text_base_name(argv[0]);
    return text_equal(name, "ld") || text_find(name, strlen(name), "ld.lld") ? 1 : 0;
}

const char *request_for_lld(struct request *request)
{
    bool follows_m = false;
    request->position = find_position(request->launch->argv);
    unsigned facts = request_scan(request, visit, &follows_m);
    /* Rust's gcc-ld/ld.lld only goes on to run rust-lld. */
    if (!request->position || (facts & FACT_NO_WORK) || !(facts & FACT_HAS_WORK) ||
        text_find(request->real_path, strlen(request->real_path), "/gcc-ld/"))
        return NULL;
    if (settings_variable(request->launch->envp, "LLD_REPRODUCE"))
        facts |= FACT_SHOWS_WORDS;
    if (facts_objection(facts))
        return facts_objection(facts);

    int version = request_llvm_version(request);
    version = version ? version : version_by_options(request);
    if (version < OLDEST_VERSION)
        return REASON_VERSION;
    request_add(request, LLD_GRANULARITY);
    if (version >= OLDEST_VERSION_WITH_PATH) {
        request_add(request, request_output(request, LLD_TRACE "="));
    } else {
        request_add(request, LLD_TRACE);
        request_add(request, request_output(request, LLD_TRACE "-file="));
    }
    return NULL;
}
