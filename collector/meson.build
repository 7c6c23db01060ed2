collector_sources = files(
  'error.c',
  'file.c',
  'symbols/debug_file.c',
  'symbols/demangle.c',
  'symbols/module.c',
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
