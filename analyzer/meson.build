subdir('viewer')

analyzer_sources = files(
  'analysis/answers.c',
  'analysis/command_line.c',
  'analysis/gaps.c',
  'analysis/tools.c',
  'analysis/totals.c',
  'commands/export.c',
  'commands/redact_option.c',
  'commands/summary.c',
  'commands/table.c',
  'output/json.c',
  'output/page.c',
  'output/processes.c',
  'output/report.c',
  'output/summary.c',
  'output/summary_json.c',
  'output/terminal.c',
  'output/units.c',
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
