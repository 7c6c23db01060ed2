generate_trace = executable('generate_trace', 'generate_trace.c', dependencies: [collector, libm])
