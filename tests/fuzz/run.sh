#!/bin/bash
# run.sh FUZZER SEED-FOLDER...: one fuzzer as one TAP case.
#
# With FUZZ_SECONDS, it explores for that long and keeps its corpus for the next run. Without, it
# makes a short run from the seeds alone, with a fixed random seed.
set -u
fuzzer=$(realpath "$1")
shift
cd "$(dirname "$0")/../fixtures" || exit

if [[ ${FUZZ_SECONDS-} ]]; then
    corpus=$fuzzer.corpus
    mkdir -p "$corpus"
    extent=(-max_total_time="$FUZZ_SECONDS")
else
    corpus=$(mktemp -d)
    trap 'rm -rf "$corpus"' EXIT
    extent=(-seed=1 -runs=10000 -max_total_time=10 -reload=0)
fi

echo 1..1
if "$fuzzer" "${extent[@]}" -max_len=16384 -timeout=60 -close_fd_mask=3 -print_final_stats=1 \
    -artifact_prefix="$fuzzer." "$corpus" "$@" >"$fuzzer.log" 2>&1; then
    echo "ok 1 $(sed -n 's/^stat::number_of_executed_units: *//p' "$fuzzer.log") executions"
else
    echo "not ok 1 a finding: see $fuzzer.log"
    grep -v '^#[0-9]' "$fuzzer.log" | tail -n 60 >&2
fi
