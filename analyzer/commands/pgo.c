#include "command.h"

#include "pgo/pgo.h"

static struct llvm_profdata tool;
static char *input_folder, *output_folder, *codec_name;
static char **group_texts;

/* WebKit's benchmarks under their old and new names, in the order in which shares are summed. */
static struct benchmark {
    const char *name;
    double share;
    char *folder;
} benchmarks[] = {
    {"speedometer", 0.6}, {"speedometer", 0.6}, {"jetstream", 0.2},
    {"jetstream", 0.2},   {"jetstream", 0.2},   {"motionmark", 0.2},
};

/* clang-format off */
#define BENCHMARK(index, option, help)                                                             \
    {option, 0, 0, G_OPTION_ARG_FILENAME, &benchmarks[index].folder, help, "DIR"}
/* clang-format on */

static const GOptionEntry options[] = {
    {"input", 0, 0, G_OPTION_ARG_FILENAME, &input_folder, "The folder to read", "DIR"},
    {"output", 0, 0, G_OPTION_ARG_FILENAME, &output_folder, "The folder to write", "DIR"},
    {"group", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &group_texts,
     "A group to combine; may be repeated", "NAME=WEIGHT:DIR"},
    BENCHMARK(0, "speedometer", "A group of weight 0.6"),
    BENCHMARK(1, "speedometer3", "The same"),
    BENCHMARK(2, "jetstream", "A group of weight 0.2"),
    BENCHMARK(3, "jetstream2", "The same"),
    BENCHMARK(4, "jetstream3", "The same"),
    BENCHMARK(5, "motionmark", "A group of weight 0.2"),
    {"codec", 0, 0, G_OPTION_ARG_FILENAME, &codec_name, "Compress with lzfse (default) or zstd",
     "CODEC"},
    {"llvm-profdata", 0, 0, G_OPTION_ARG_FILENAME, &tool.chosen,
     "The llvm-profdata to run; default $LLVM_PROFDATA, then those on PATH", "PROGRAM"},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &tool.verbose, "Print each llvm-profdata command"},
    {0},
};

static gboolean summarize(const char *file, GError **error)
{
    return pgo_summarize(&tool, file, stdout, error);
}

static gboolean merge(const char *folder, GError **error)
{
    return pgo_merge(&tool, folder, error);
}

static gboolean combine(G_GNUC_UNUSED const char *operand, GError **error)
{
    g_autoptr(GArray) groups = groups_new();
    for (gsize i = 0; i < G_N_ELEMENTS(benchmarks); i++)
        if (benchmarks[i].folder && !groups_add(groups, benchmarks[i].name, benchmarks[i].share,
                                                benchmarks[i].folder, error))
            return FALSE;
    for (char **text = group_texts; text && *text; text++)
        if (!groups_add_parsed(groups, *text, error))
            return FALSE;
    return pgo_combine(&tool, groups, output_folder, error);
}

static gboolean compress(G_GNUC_UNUSED const char *operand, GError **error)
{
    const struct codec *codec = codec_named(codec_name ? codec_name : "lzfse");
    if (!codec)
        return error_usage(error, "--codec must be lzfse or zstd");
    return pgo_compress(codec, input_folder, output_folder, error);
}

static gboolean decompress(G_GNUC_UNUSED const char *operand, GError **error)
{
    return pgo_decompress(input_folder, output_folder, error);
}

enum argument {
    OPERAND = 1 << 0,
    INPUT = 1 << 1,
    OUTPUT = 1 << 2,
    GROUPS = 1 << 3,
    CODEC = 1 << 4,
};

#define SUMMARIZE_USAGE "summarize FILE"
#define MERGE_USAGE "merge DIR"
#define COMBINE_USAGE "combine --group NAME=WEIGHT:DIR... --output DIR"
#define COMPRESS_USAGE "compress --input DIR --output DIR [--codec CODEC]"
#define DECOMPRESS_USAGE "decompress --input DIR --output DIR"

static const struct action {
    const char *name, *usage;
    gboolean (*run)(const char *operand, GError **error);
    guint needs, accepts;
} actions[] = {
    {"summarize", SUMMARIZE_USAGE, summarize, OPERAND},
    {"merge", MERGE_USAGE, merge, OPERAND},
    {"combine", COMBINE_USAGE, combine, GROUPS | OUTPUT},
    {"compress", COMPRESS_USAGE, compress, INPUT | OUTPUT, CODEC},
    {"decompress", DECOMPRESS_USAGE, decompress, INPUT | OUTPUT, CODEC},
};

static guint arguments_given(const char *operand)
{
    guint given = (operand ? OPERAND : 0) | (input_folder ? INPUT : 0) |
                  (output_folder ? OUTPUT : 0) | (group_texts ? GROUPS : 0) |
                  (codec_name ? CODEC : 0);
    for (gsize i = 0; i < G_N_ELEMENTS(benchmarks); i++)
        given |= benchmarks[i].folder ? GROUPS : 0;
    return given;
}

static int run(char **operands, GError **error)
{
    for (const struct action *action = actions; action < actions + G_N_ELEMENTS(actions);
         action++) {
        if (!g_str_equal(action->name, operands[0]))
            continue;
        if ((arguments_given(operands[1]) & ~action->accepts) != action->needs)
            return command_status(error_usage(error, "usage: toolprof pgo %s", action->usage));
        return command_status(action->run(operands[1], error));
    }
    return command_status(error_usage(error, "unknown action: %s", operands[0]));
}

const struct command command_pgo = {
    .name = "pgo",
    .operands = "ACTION [FILE|DIR]",
    .summary = "Summarize, merge, weight and compress LLVM profiles, as WebKit's pgo-profile does",
    .details = "Actions:\n"
               "  " SUMMARIZE_USAGE "\n"
               "      list the functions of a profile, most called first\n"
               "  " MERGE_USAGE "\n"
               "      add up each library's LIB_*.profraw into DIR/LIB.profdata\n"
               "  " COMBINE_USAGE "\n"
               "      add up each library's LIB.profdata of several groups, by weight\n"
               "  " COMPRESS_USAGE "\n"
               "      write LIB.profdata.compressed for each LIB.profdata\n"
               "  " DECOMPRESS_USAGE "\n"
               "      the reverse; it recognizes the codec",
    .options = options,
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
