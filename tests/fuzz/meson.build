# NAME is fuzz_NAME.c, with the folders under tests/fixtures whose files are its seeds.
fuzz_targets = {
  'compiler_trace': ['compiler_traces/timings'],
  'emscripten': ['emscripten'],
  'log': ['fuzz/log'],
  'lzfse': ['pgo/lzfse'],
  'lzfse_round_trip': ['pgo/lzfse'],
  'replay': [],
  'trace': ['fuzz/trace'],
  'wasm_log': ['v8'],
  'gprof2dot': ['gprof2dot'],
  'jprof': ['jprof'],
  'split_file': ['jprof', '../../analyzer/splits'],
}

fuzz_needs = [analyzer, dependency('libzstd')]
fuzzers = []
foreach name, seeds : fuzz_targets
  source = 'fuzz_' + name + '.c'
  if not get_option('fuzz')
    # Every build compiles the targets, so that they keep up with the code that they call.
    static_library('fuzz_' + name, source, dependencies: fuzz_needs)
    continue
  endif
  fuzzer = executable(
    'fuzz_' + name,
    source,
    'fuzz.c',
    dependencies: fuzz_needs,
    link_args: '-fsanitize=fuzzer',
  )
  fuzzers += fuzzer
  test(
    name,
    find_program('run.sh'),
    args: [fuzzer, seeds],
    suite: 'fuzz',
    protocol: 'tap',
    env: test_environment,
    timeout: 0,
  )
endforeach

if get_option('fuzz')
  alias_target('fuzzers', fuzzers)
endif
