# Each pages/NAME.ts becomes NAME.js and NAME.css, which ../resources.xml embeds.
viewer_pages = [
  'callgraph',
  'diff',
  'profile',
  'report',
  'wasm-times',
]

viewer_sources = files(
  'callgraph/callgraph.css',
  'callgraph/camera.ts',
  'callgraph/drawing.ts',
  'callgraph/graph.ts',
  'callgraph/paint.ts',
  'callgraph/panel.ts',
  'callgraph/view.ts',
  'diff/changes.ts',
  'diff/delta.ts',
  'diff/diff.css',
  'diff/model.ts',
  'diff/overview.ts',
  'profile/amounts.ts',
  'profile/build-stacks.ts',
  'profile/explorer.ts',
  'profile/flame-layout.ts',
  'profile/flame-view.ts',
  'profile/flame.ts',
  'profile/function-table.ts',
  'profile/listing.css',
  'profile/phases-view.ts',
  'profile/profile.css',
  'profile/stacks.ts',
  'report/compiler/compiler.css',
  'report/compiler/costs.ts',
  'report/compiler/details.ts',
  'report/compiler/view.ts',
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
  'wasm/axis.ts',
  'wasm/data.ts',
  'wasm/plot.ts',
  'wasm/wasm.css',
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
