# Each pages/NAME.ts becomes NAME.js and NAME.css, which ../resources.xml embeds.
viewer_pages = [
  'report',
]

viewer_sources = files(
  'report/view.ts',
  'report/views.ts',
  'shared/base.css',
  'shared/canvas.ts',
  'shared/dom.ts',
  'shared/format.ts',
  'shared/page-data.ts',
  'shared/table.ts',
  'shared/tooltip.ts',
  'shared/url-state.ts',
)

esbuild = find_program('esbuild')
viewer_bundles = []
foreach page : viewer_pages
  viewer_bundles += custom_target(
    page,
    input: 'pages' / page + '.ts',
    output: [page + '.js', page + '.css'],
    depend_files: viewer_sources,
    command: [
      esbuild, '@INPUT@', '--bundle', '--minify', '--target=es2020', '--log-level=warning',
      '--outfile=@OUTPUT0@',
    ],
  )
endforeach
