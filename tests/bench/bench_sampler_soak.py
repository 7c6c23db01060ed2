"""Runs threaded toolchain programs many times at 250 Hz: none may hang, crash or change its output."""
import collections
import os
import subprocess
import sys
from pathlib import Path

from measure import SHIM, TOOLPROF, options, run, scratch, table

TIMEOUT_S = 300
UNITS = 4
CASES = {
    "lld, 4 threads": ["ld.lld", "--threads=4", "-shared", "--icf=all", "wide.o", "-o", "out"],
    "gcc -flto=2": ["gcc", "-O2", "-flto=2", "-flto-partition=1to1", "-shared",
                    *(f"unit{unit}.o" for unit in range(UNITS)), "-o", "out"],
    "rustc": ["rustc", "-Copt-level=1", "-Ccodegen-units=4", "--crate-type=rlib", "lib.rs", "-o", "out"],
}


def write_inputs():
    Path("wide.s").write_text("".join(
        f'.section .text.f{n},"ax"\n.globl f{n}\nf{n}: mov ${n}, %eax\njmp f{n // 2}@PLT\n'
        for n in range(30000)
    ))
    run("as", "wide.s", "-o", "wide.o")
    for unit in range(UNITS):
        Path("unit.c").write_text("".join(
            f"int f{unit}_{n}(int *v, int s) "
            f"{{ while (*v) s = s * {n + 3} + *v++ % {unit + 5}; return s; }}\n"
            for n in range(8)
        ))
        run("gcc", "-O2", "-flto", "-fPIC", "-c", "unit.c", "-o", f"unit{unit}.o")
    Path("lib.rs").write_text("".join(
        f"pub mod m{n} {{ #[inline(never)] pub fn f(v: &[u{8 << n}]) -> String "
        f"{{ format!(\"{{:?}}\", v) }} }}\n"
        for n in range(UNITS)
    ))


def outcome(command, settings):
    Path("out").unlink(missing_ok=True)
    try:
        done = subprocess.run(command, env={**os.environ, **settings}, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        return "hung"
    return "failed" if done.returncode else (done.stdout, done.stderr, Path("out").read_bytes())


def percent_in_stacks(logs):
    """Of the CPU time, to show that the runs really were sampled."""
    run(TOOLPROF, "collect", logs)
    folded = subprocess.check_output([TOOLPROF, "export", "--format", "folded"], text=True).splitlines()
    weights = collections.Counter()
    for line in folded:
        weights[";__libc_start_main;" in line or ";clone" in line] += int(line.rsplit(" ", 1)[1])
    return f"{weights[True] / sum(weights.values()):.0%}"


def soak(command, rounds, logs):
    expected = outcome(command, {})
    if isinstance(expected, str):
        sys.exit(f"{command[0]} {expected} without toolprof")
    settings = {"LD_PRELOAD": str(SHIM), "TOOLPROF": "1", "TOOLPROF_DIR": str(logs), "TOOLPROF_HZ": "250"}
    tally = collections.Counter()
    for _ in range(rounds):
        result = outcome(command, settings)
        tally["same" if result == expected else result if isinstance(result, str) else "changed"] += 1
    return [tally[kind] for kind in ("same", "changed", "failed", "hung")] + [percent_in_stacks(logs)]


def main():
    rounds = options(__doc__, rounds=200).parse_args().rounds
    with scratch() as folder:
        write_inputs()
        rows = [[name, *soak(command, rounds, folder / "logs")] for name, command in CASES.items()]
    table("Sampled runs at 250 Hz", ["", "same", "changed", "failed", "hung", "CPU time in stacks"], rows)
    return any(row[1] != rounds for row in rows)


if __name__ == "__main__":
    sys.exit(main())
