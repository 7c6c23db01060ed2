"""What sampling costs in the compiler, in the log and in the collector, and how many stacks unwind."""
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, SHIM, TOOLPROF, options, run, scratch, spread, table

GOOGLETEST = Path("/usr/src/googletest/googletest")
STOPWATCH = ROOT / "tests/fixtures/sampler/stopwatch.c"
COMPILERS = ["g++", "clang++"]


def compile_command(compiler):
    source = GOOGLETEST / "samples" / "sample6_unittest.cc"
    return [compiler, "-O2", "-g", f"-I{GOOGLETEST}/include", "-c", source]


def recording(logs, sample="toolchain"):
    return {
        "LD_PRELOAD": SHIM, "TOOLPROF": 1, "TOOLPROF_DIR": logs, "TOOLPROF_SAMPLE": sample,
        "CCACHE_DISABLE": 1,
    }


def time_handler(compiler, logs):
    """Returns the number of samples, the seconds that they cost, and the sampled CPU seconds."""
    times = logs.with_suffix(".times")
    preload = f"{logs.parent}/stopwatch.so:{SHIM}"
    run(*compile_command(compiler), env={**recording(logs), "LD_PRELOAD": preload, "STOPWATCH": times})
    rows = [[int(field) for field in line.split()] for line in times.read_text().splitlines()]
    times.unlink()
    return (
        sum(signals for signals, _, _, _ in rows),
        sum(handler_ns + signals * signal_ns for signals, handler_ns, _, signal_ns in rows) / 1e9,
        sum(process_ns for _, _, process_ns, _ in rows) / 1e9,
    )


def cpu_ratio(compiler, logs):
    """Sampled over unsampled. Runs in turn differ by far more than sampling costs, so these two share
    one core at the same time."""
    def cpu_s(sample):
        command = ["taskset", "-c", min(os.sched_getaffinity(0)), "env"]
        settings = [f"{name}={value}" for name, value in recording(logs, sample).items()]
        return run(*command, *settings, *compile_command(compiler), "-o", f"{sample}.o").cpu_s

    with ThreadPoolExecutor(2) as pool:
        sampled_s, unsampled_s = pool.map(cpu_s, ["toolchain", "none"])
    return sampled_s / unsampled_s


def collect_s(logs):
    return run(TOOLPROF, "collect", logs, "--no-clear", "-o", logs.with_suffix(".toolprof")).cpu_s


def complete_share(trace):
    folded = subprocess.check_output([TOOLPROF, "export", trace, "--format", "folded"], text=True)
    stacks = [line.rsplit(" ", 1) for line in folded.splitlines()]
    incomplete = sum(int(weight) for stack, weight in stacks if "[incomplete stack]" in stack)
    return 1 - incomplete / sum(int(weight) for _, weight in stacks)


def measure(compiler, folder, rounds):
    logs, first, paired = (folder / f"{compiler}-{part}" for part in ("all", "first", "paired"))
    timings = [time_handler(compiler, logs)]
    shutil.copytree(logs, first)
    timings += [time_handler(compiler, logs) for _ in range(rounds - 1)]
    samples, cost_s, cpu_s = map(sum, zip(*timings))

    ratios = [cpu_ratio(compiler, paired) for _ in range(rounds)]
    all_s = spread([collect_s(logs) for _ in range(3)]).median
    first_s = spread([collect_s(first) for _ in range(3)]).median
    return [
        compiler,
        samples,
        f"{cost_s / samples * 1e6:.0f} us, {cost_s / cpu_s:.2%}",
        format(spread(ratios), ".3f"),
        f"{sum(log.stat().st_size for log in logs.iterdir()) / samples:.0f} B",
        f"{first_s * 1e3:.0f} ms",
        f"{all_s / samples * 1e6:.0f} us, {all_s / cpu_s:.2%}",
        f"{complete_share(logs.with_suffix('.toolprof')):.2%}",
    ]


def main():
    rounds = options(__doc__, rounds=5).parse_args().rounds
    with scratch() as folder:
        run("cc", "-O2", "-shared", "-fPIC", STOPWATCH, "-o", "stopwatch.so")
        header = [
            "compiler", "samples", "handler and signal, a sample", "CPU time, sampled over unsampled",
            "log, a sample", "collecting one compile", "collecting all, a sample", "complete stacks",
        ]
        table("Sampling at 100 Hz", header, [measure(compiler, folder, rounds) for compiler in COMPILERS])


if __name__ == "__main__":
    main()
