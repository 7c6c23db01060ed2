subdir('viewer')

analyzer_sources = files(
  'analysis/answers.c',
  'analysis/command_line.c',
  'analysis/gaps.c',
  'analysis/tools.c',
  'analysis/totals.c',
  'commands/clear.c',
  'commands/collect.c',
  'commands/collecting.c',
  'commands/env.c',
  'commands/export.c',
  'commands/record.c',
  'commands/redact_option.c',
  'commands/report.c',
  'commands/summary.c',
  'commands/table.c',
  'output/json.c',
  'output/page.c',
  'output/processes.c',
  'output/progress.c',
  'output/report.c',
  'output/summary.c',
  'output/summary_json.c',
  'output/terminal.c',
  'output/units.c',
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
