e2e_tests = [
  'callgraph',
  'compiler_costs',
  'compiler_untouched',
  'cuts',
  'diff',
  'emprofile',
  'exports',
  'files',
  'findings',
  'formats',
  'jprof',
  'logs',
  'odd_traces',
  'pgo',
  'phases',
  'record',
  'redact',
  'sampler',
  'shim',
  'steps',
  'torture',
  'trees',
  'usage',
  'wasm_times',
]

# `./dev test` does not repeat these under sanitizers.
plain_tests = [
  'install',
  'limits',
  'manual',
]

pytest = find_program('pytest-3', 'pytest', required: false, disabler: true)
if not pytest.found()
  warning('pytest is missing: the end-to-end tests are left out')
endif

foreach name : e2e_tests + plain_tests
  test(
    name,
    pytest,
    args: ['-p', 'no:cacheprovider', '--tap', files('test_' + name + '.py')],
    suite: name in plain_tests ? 'plain' : 'e2e',
    protocol: 'tap',
    env: test_environment,
    depends: [toolprof, guests],
    timeout: 1200,
  )
endforeach
