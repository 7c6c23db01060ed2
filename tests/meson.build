# Every test program speaks TAP, so that each case is counted.
test_environment = {
  'G_DEBUG': 'fatal-criticals',
  'G_SLICE': 'always-malloc',
  'PYTHONDONTWRITEBYTECODE': '1',
  'TOOLPROF_BUILD': meson.project_build_root(),
}

subdir('unit')
subdir('e2e')
subdir('browser')
