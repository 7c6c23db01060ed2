subdir('viewer')

install_subdir('splits', install_dir: get_option('datadir') / 'toolprof')

analyzer_sources = files(
  'analysis/answers.c',
  'analysis/command_line.c',
  'analysis/compiler/costs.c',
  'analysis/compiler/overlap.c',
  'analysis/compiler/precompile.c',
  'analysis/gaps.c',
  'analysis/profile/functions.c',
  'analysis/profile/graph.c',
  'analysis/profile/jprof.c',
  'analysis/profile/names.c',
  'analysis/profile/phases.c',
  'analysis/profile/split.c',
  'analysis/profile/stacks.c',
  'analysis/profile/thin.c',
  'analysis/tools.c',
  'analysis/totals.c',
  'commands/callgraph.c',
  'commands/clear.c',
  'commands/collect.c',
  'commands/collecting.c',
  'commands/emprofile.c',
  'commands/env.c',
  'commands/export.c',
  'commands/jprof.c',
  'commands/pgo.c',
  'commands/record.c',
  'commands/redact_option.c',
  'commands/report.c',
  'commands/split.c',
  'commands/summary.c',
  'commands/table.c',
  'output/costs.c',
  'output/json.c',
  'output/page.c',
  'output/processes.c',
  'output/profile/exports.c',
  'output/profile/flame.c',
  'output/profile/graph_layout.c',
  'output/profile/graph_page.c',
  'output/profile/jprof.c',
  'output/profile/listing.c',
  'output/profile/phases.c',
  'output/profile/profile_page.c',
  'output/profile/split_pages.c',
  'output/progress.c',
  'output/report.c',
  'output/summary.c',
  'output/summary_json.c',
  'output/terminal.c',
  'output/units.c',
  'pgo/codec.c',
  'pgo/compress.c',
  'pgo/folder.c',
  'pgo/llvm_profdata.c',
  'pgo/lzfse/block.c',
  'pgo/lzfse/decode.c',
  'pgo/lzfse/encode.c',
  'pgo/lzfse/lzvn.c',
  'pgo/lzfse/matcher.c',
  'pgo/merge.c',
  'pgo/profile_file.c',
  'pgo/summarize.c',
  'pgo/weights.c',
  'record/build.c',
  'record/preload.c',
  'record/recording.c',
)
analyzer_main = files('main.c')

resources = import('gnome').compile_resources(
  'resources',
  'resources.xml',
  source_dir: meson.current_build_dir() / 'viewer',
  dependencies: viewer_bundles,
)

analyzer_needs = [collector, libm, dependency('zlib')]
analyzer_needs += dependency('libzstd')
analyzer_arguments = [
  '-DTOOLPROF_BIN_DIR="@0@"'.format(get_option('bindir')),
  '-DTOOLPROF_PREFIX="@0@"'.format(get_option('prefix')),
  '-DTOOLPROF_SHIM_DIR="@0@"'.format(shim_dir),
  '-DTOOLPROF_VERSION="@0@"'.format(meson.project_version()),
]

# Linked whole, since nothing refers to the embedded resources by symbol.
analyzer = declare_dependency(
  link_whole: static_library(
    'analyzer',
    analyzer_sources,
    resources,
    c_args: analyzer_arguments,
    dependencies: analyzer_needs,
  ),
  compile_args: analyzer_arguments,
  include_directories: include_directories('.'),
  dependencies: analyzer_needs,
)
