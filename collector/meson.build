collector_sources = files(
  'collect.c',
  'error.c',
  'file.c',
  'logs/accesses.c',
  'logs/assemble.c',
  'logs/fates.c',
  'logs/folder.c',
  'logs/history.c',
  'logs/lineage.c',
  'logs/machine.c',
  'logs/records.c',
  'logs/rows.c',
  'logs/touches.c',
  'logs/usage.c',
  'symbols/debug_file.c',
  'symbols/demangle.c',
  'symbols/module.c',
  'trace/merge.c',
  'trace/model.c',
  'trace/read.c',
  'trace/redact.c',
  'trace/schema.c',
  'trace/write.c',
)

collector_needs = [
  glib,
  cjson,
  dependency('libzstd'),
  dependency('libdw'),
  dependency('zlib'),
  cc.find_library('iberty'),
]

collector = declare_dependency(
  link_with: static_library(
    'collector',
    collector_sources,
    include_directories: shared_include,
    dependencies: collector_needs,
  ),
  include_directories: shared_include,
  dependencies: [glib, cjson],
)
