/* generate_trace PROCESSES READS HOSTS OUTPUT [NOISE]
 *
 * Writes the trace of a build that never ran: ninja -j64 on each host, compiling components of C++
 * sources with long command lines, archiving each component and linking every few of them. Each
 * compiler reads READS headers and is sampled. The same arguments give the same trace.
 *
 * NOISE makes it as hard to compress as a build can be: each source, header and function gets that
 * many random letters in its name, and each compiler reports spans with such names. */
#include "toolprof/trace.h"

#include <math.h>
#include <stdio.h>

#define JOBS 64
#define SOURCES_IN_COMPONENT 40
#define COMPONENTS_IN_PROGRAM 8
#define HEADERS 5000
#define STACKS 20000
#define SAMPLED_STACKS 12 /* In each compiler. */
#define MIB (1024 * 1024)

struct build {
    Trace *trace;
    GRand *random;
    int reads, noise;
    guint32 host, ninja, first_header;
    gint64 free_ns[JOBS];
    /* What the next archive and the next link take, and when the last of that was finished. */
    struct inputs {
        GArray *files;
        gint64 ready_ns;
    } objects, archives;
};

static const char *const words[] = {
    "audio",  "base",   "cache",   "client", "codec",  "config",  "context", "device",
    "event",  "frame",  "handler", "host",   "layout", "loader",  "manager", "media",
    "net",    "parser", "policy",  "render", "router", "sandbox", "service", "session",
    "socket", "store",  "stream",  "sync",   "task",   "util",    "view",    "worker",
};

static int pick(struct build *build, int count)
{
    return g_rand_int_range(build->random, 0, count);
}

static const char *pick_word(struct build *build)
{
    return words[pick(build, G_N_ELEMENTS(words))];
}

static char *noise(GRand *random, int letters)
{
    char *text = g_malloc0((gsize)letters + 1);
    for (int i = 0; i < letters; i++)
        text[i] = (char)g_rand_int_range(random, 'a', 'z' + 1);
    return text;
}

/* Mostly near `typical`, with a long tail. */
static gint64 about(struct build *build, gint64 typical)
{
    double spread = 0;
    for (int i = 0; i < 3; i++)
        spread += g_rand_double_range(build->random, -0.8, 0.8);
    return (gint64)((double)typical * exp(spread));
}

static struct trace_process *row_of(struct build *build, guint32 row)
{
    return &g_array_index(build->trace->processes, struct trace_process, row);
}

static struct trace_process *last_process(struct build *build)
{
    return row_of(build, build->trace->processes->len - 1);
}

G_GNUC_PRINTF(2, 3) static guint32 add_file(struct build *build, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *path = g_strdup_vprintf(format, values);
    va_end(values);
    struct trace_file file = {build->host, trace_intern(build->trace, path)};
    return g_array_append_val(build->trace->files, file)->len - 1;
}

static void add_access(struct build *build, enum trace_access_kind kind, guint32 file)
{
    struct trace_process *process = last_process(build);
    struct trace_access access = {file, kind,
                                  kind == ACCESS_READ ? process->start_ns : process->end_ns};
    g_array_append_val(build->trace->accesses, access);
    process->accesses.count++;
}

static void add_argument(struct build *build, const char *word)
{
    StringId id = trace_intern(build->trace, word);
    g_array_append_val(build->trace->arguments, id);
    last_process(build)->arguments.count++;
}

/* `command` is words with single spaces between them. */
static guint32 add_process(struct build *build, guint32 parent, const char *command,
                           gint64 start_ns, gint64 end_ns)
{
    Trace *trace = build->trace;
    g_auto(GStrv) argv = g_strsplit(command, " ", -1);
    struct trace_process process = trace_blank_process();
    process.parent = parent;
    process.host = build->host;
    process.flags = PROCESS_HAS_FILES;
    process.pid = (gint32)trace->processes->len + 1000;
    process.name = trace_intern(trace, basename(argv[0]));
    process.exe = trace_intern(trace, argv[0]);
    process.cwd = trace_intern(trace, "/src/out");
    process.exit_code = 0;
    process.start_ns = start_ns;
    process.end_ns = end_ns;
    process.user_ns = about(build, NS_PER_MS);
    process.sys_ns = about(build, NS_PER_MS);
    process.max_rss_bytes = about(build, 3 * MIB);
    process.arguments.first = trace->arguments->len;
    process.accesses.first = trace->accesses->len;
    process.samples.first = trace->samples->len;
    g_array_append_val(trace->processes, process);
    for (char **word = argv; *word; word++)
        add_argument(build, *word);
    return trace->processes->len - 1;
}

static void make_busy(struct build *build, gint64 memory_bytes)
{
    struct trace_process *process = last_process(build);
    process->user_ns = (process->end_ns - process->start_ns) * (90 + pick(build, 8)) / 100;
    process->max_rss_bytes = about(build, memory_bytes);
}

/* Takes the job slot that comes free first, and returns the shell that ninja starts in it. */
static guint32 add_shell(struct build *build, const char *command, gint64 ready_ns,
                         gint64 duration_ns)
{
    gint64 *slot = build->free_ns;
    for (int job = 0; job < JOBS; job++)
        if (build->free_ns[job] < *slot)
            slot = &build->free_ns[job];
    gint64 start_ns = MAX(*slot, ready_ns) + about(build, NS_PER_MS);
    *slot = start_ns + duration_ns;
    row_of(build, build->ninja)->end_ns = MAX(row_of(build, build->ninja)->end_ns, *slot);
    guint32 shell = add_process(build, build->ninja, "/bin/sh -c", start_ns, *slot);
    add_argument(build, command);
    return shell;
}

static void add_output(struct build *build, struct inputs *inputs, guint32 file)
{
    add_access(build, ACCESS_WRITE, file);
    if (inputs) {
        g_array_append_val(inputs->files, file);
        inputs->ready_ns = MAX(inputs->ready_ns, last_process(build)->end_ns + 10 * NS_PER_MS);
    }
}

static void add_compiler_events(struct build *build, guint component)
{
    /* Half of the headers are read by all, the others by the sources of one component. */
    for (int i = 0; i < build->reads; i++) {
        guint header = i % 2 ? (guint)i : 2 * (component * 97 + i / 2);
        add_access(build, ACCESS_READ, build->first_header + header % HEADERS);
    }
    for (int i = 0; i < SAMPLED_STACKS; i++) {
        struct trace_sample sample = {pick(build, 1 + pick(build, STACKS)), 1 + pick(build, 30)};
        g_array_append_val(build->trace->samples, sample);
        last_process(build)->samples.count++;
    }
    struct trace_process *process = last_process(build);
    process->spans = (struct trace_range){build->trace->spans->len, build->noise ? 2 : 0};
    for (guint32 i = 0; i < process->spans.count; i++) {
        g_autofree char *name = noise(build->random, build->noise);
        struct trace_span span = {
            trace_intern(build->trace, name), trace_intern(build->trace, "phase"), 0,
            process->start_ns, process->start_ns + (process->end_ns - process->start_ns) / (i + 2)};
        g_array_append_val(build->trace->spans, span);
    }
}

static void add_compile(struct build *build, guint component, const char *folder, const char *flags)
{
    g_autofree char *letters = noise(build->random, build->noise);
    g_autofree char *stem = g_strdup_printf("%s/%s_%s_%u%s", folder, pick_word(build),
                                            pick_word(build), build->objects.files->len, letters);
    g_autofree char *temporary = g_strdup_printf("/tmp/cc%08x.s", g_rand_int(build->random));
    g_autofree char *driver_command = g_strdup_printf(
        "/usr/bin/c++ %s -MD -MF obj/%s.o.d -c ../%s.cc -o obj/%s.o", flags, stem, stem, stem);
    g_autofree char *compiler_command = g_strdup_printf(
        "/usr/lib/gcc/cc1plus -quiet %s -MD obj/%s.d ../%s.cc -o %s", flags, stem, stem, temporary);
    g_autofree char *assembler_command =
        g_strdup_printf("/usr/bin/as --64 -o obj/%s.o %s", stem, temporary);

    gint64 duration_ns = 100 * NS_PER_MS + about(build, 3 * NS_PER_S);
    guint32 shell = add_shell(build, driver_command, 0, duration_ns);
    gint64 start_ns = row_of(build, shell)->start_ns + about(build, NS_PER_MS);
    gint64 end_ns = row_of(build, shell)->end_ns - about(build, NS_PER_MS / 4);
    gint64 compiled_ns = end_ns - duration_ns / (20 + pick(build, 20));
    guint32 driver = add_process(build, shell, driver_command, start_ns, end_ns);

    guint32 assembly = add_file(build, "%s", temporary);
    add_process(build, driver, compiler_command, start_ns + about(build, NS_PER_MS), compiled_ns);
    make_busy(build, 300 * MIB);
    add_access(build, ACCESS_READ, add_file(build, "/src/%s.cc", stem));
    add_compiler_events(build, component);
    add_output(build, NULL, assembly);

    add_process(build, driver, assembler_command, compiled_ns + about(build, NS_PER_MS / 8),
                end_ns - about(build, NS_PER_MS / 8));
    make_busy(build, 20 * MIB);
    add_access(build, ACCESS_READ, assembly);
    add_output(build, &build->objects, add_file(build, "/src/out/obj/%s.o", stem));
}

/* An archive or a link, which uses up `inputs`. */
static void add_combine(struct build *build, const char *tool, guint32 output,
                        struct inputs *inputs, struct inputs *outputs)
{
    g_autoptr(GString) command = g_string_new(tool);
    g_string_append_printf(command, " %s", trace_file_path(build->trace, output));
    for (guint i = 0; i < inputs->files->len; i++) {
        guint32 file = g_array_index(inputs->files, guint32, i);
        g_string_append_printf(command, " %s", trace_file_path(build->trace, file));
    }
    gint64 duration_ns = 20 * NS_PER_MS + about(build, outputs ? 200 * NS_PER_MS : 8 * NS_PER_S);
    guint32 shell = add_shell(build, command->str, inputs->ready_ns, duration_ns);
    add_process(build, shell, command->str, row_of(build, shell)->start_ns + NS_PER_MS,
                row_of(build, shell)->end_ns - NS_PER_MS);
    make_busy(build, outputs ? 30 * MIB : 900 * MIB);
    for (guint i = 0; i < inputs->files->len; i++)
        add_access(build, ACCESS_READ, g_array_index(inputs->files, guint32, i));
    add_output(build, outputs, output);
    g_array_set_size(inputs->files, 0);
}

static void add_component(struct build *build, guint component, guint last_row)
{
    g_autofree char *folder =
        g_strdup_printf("%s/%s%u", pick_word(build), pick_word(build), component);
    g_autoptr(GString) flags = g_string_new("-std=c++20 -O2 -g -fPIC -fno-exceptions -pthread");
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_printf(flags, " -DUSE_%s=1", words[i]);
    for (int i = 0; i < 20; i++)
        g_string_append_printf(flags, " -I../third_party/%s/%s/include", pick_word(build),
                               pick_word(build));

    for (int i = 0; i < SOURCES_IN_COMPONENT && build->trace->processes->len < last_row; i++)
        add_compile(build, component, folder, flags->str);
    add_combine(build, "/usr/bin/ar rcs", add_file(build, "/src/out/obj/%s.a", folder),
                &build->objects, &build->archives);
    if (build->archives.files->len == COMPONENTS_IN_PROGRAM ||
        build->trace->processes->len >= last_row)
        add_combine(build, "/usr/bin/ld -o", add_file(build, "/src/out/bin/%s", folder),
                    &build->archives, NULL);
}

static void add_host(Trace *trace, GRand *random, guint processes, int reads, int letters)
{
    g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) archives = g_array_new(FALSE, FALSE, sizeof(guint32));
    struct build build = {trace,
                          random,
                          reads,
                          letters,
                          trace->hosts->len,
                          .objects = {objects},
                          .archives = {archives}};
    g_autofree char *name = g_strdup_printf("builder-%u", build.host + 1);
    StringId id = trace_intern(trace, name);
    struct trace_host host = {id, id, JOBS, TRACE_UNKNOWN, G_GINT64_CONSTANT(128) << 30};
    g_array_append_val(trace->hosts, host);

    build.first_header = trace->files->len;
    for (int i = 0; i < HEADERS; i++) {
        g_autofree char *end = noise(random, letters);
        add_file(&build, "/src/%s/%s_%d%s.h", pick_word(&build), pick_word(&build), i, end);
    }
    guint last_row = trace->processes->len + processes;
    build.ninja = add_process(&build, TRACE_NO_ROW, "/usr/bin/ninja -j" G_STRINGIFY(JOBS), 0, 0);
    for (guint component = 0; trace->processes->len < last_row; component++)
        add_component(&build, component, last_row);
}

static void add_stacks(Trace *trace, GRand *random, int letters)
{
    for (gint32 row = 0; row < STACKS; row++) {
        g_autofree char *end = noise(random, letters);
        g_autofree char *name =
            g_strdup_printf("%s_%d%s(tree_node*)", words[row % G_N_ELEMENTS(words)], row, end);
        struct trace_function function = {trace_intern(trace, name),
                                          trace_intern(trace, "/usr/lib/gcc/cc1plus")};
        struct trace_stack stack = {
            row ? (guint32)g_rand_int_range(random, row / 2, row) : TRACE_NO_ROW, row};
        g_array_append_val(trace->functions, function);
        g_array_append_val(trace->stacks, stack);
    }
}

int main(int argc, char **argv)
{
    guint64 processes = 0, reads = 0, hosts = 0, letters = 0;
    if (argc < 5 || argc > 6 ||
        (argc == 6 && !g_ascii_string_to_unsigned(argv[5], 10, 0, 200, &letters, NULL)) ||
        !g_ascii_string_to_unsigned(argv[1], 10, 2, G_MAXINT32, &processes, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, HEADERS, &reads, NULL) ||
        !g_ascii_string_to_unsigned(argv[3], 10, 1, processes / 2, &hosts, NULL)) {
        fputs("Usage: generate_trace PROCESSES READS HOSTS OUTPUT [NOISE]\n", stderr);
        return 2;
    }

    g_autoptr(Trace) trace = trace_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    add_stacks(trace, random, (int)letters);
    for (guint host = 0; host < hosts; host++)
        add_host(trace, random, processes / hosts, (int)reads, (int)letters);
    trace_seal(trace);

    g_autoptr(GError) error = NULL;
    if (trace_save(trace, argv[4], &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "generate_trace: %s\n", error->message);
    return EXIT_FAILURE;
}
