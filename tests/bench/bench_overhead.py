"""What recording costs a build, beside other tools that watch one, and what follows the build."""
import os
import shutil
import subprocess
from pathlib import Path

from measure import SHIM, TOOLPROF, Usage, interleave, options, ratio, run, scratch, spread, table

WORKS = ["spawn", "reopen", "open", "configure", "make", "googletest"]
OTHER_TOOLS = {
    "strace": ["strace", "-f", "--seccomp-bpf", "-e", "trace=process,openat", "-o", "strace.out"],
    "perf": ["perf", "record", "-q", "--call-graph", "dwarf", "-F", "100", "-o", "perf.out", "--"],
    "bear": ["bear", "--output", "bear.out", "--"],
}
JOBS = f"-j{len(os.sched_getaffinity(0))}"


def fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)


def describe(work, arguments):
    """Its title, the arguments of workload.c, and what to do before each run."""
    if work == "spawn":
        return "spawning `/bin/true`", ["spawn", 500], None
    if work == "reopen":
        return "open and close, one file", ["reopen", 50_000], None
    if work == "open":
        return "open and close, 5,000 files", ["open", 50_000], None
    if work == "googletest":
        run("cmake", "-GNinja", f"-S{arguments.googletest}", "-Bgoogletest", "-Dgtest_build_samples=ON")
        build = ["ninja", "-C", "googletest", JOBS]
        return "googletest with ninja", ["run", *build], lambda: run(*build, "-t", "clean")
    configure = ["env", "-C", "xz", arguments.xz / "configure", "CFLAGS=-O1"]
    if work == "configure":
        return "xz's `./configure`", ["run", *configure], lambda: fresh("xz")
    fresh("xz")
    run(*configure)
    return "xz's `make`", ["run", "make", "-C", "xz", JOBS], lambda: run("make", "-C", "xz", "clean")


def timed(prefix, workload, here):
    """The work's own usage, and that of everything that the tool did besides."""
    whole = run(*prefix, here / "workload", here / "result", *workload)
    wall_s, cpu_s = map(float, (here / "result").read_text().split())
    return Usage(wall_s, cpu_s, 0), whole.cpu_s - cpu_s


def compare(tools, workload, before, rounds, here):
    variants = {name: lambda prefix=prefix: timed(prefix, workload, here) for name, prefix in tools.items()}
    results = interleave(variants, rounds, before, warm_up=before is None)
    return {name: tuple(zip(*pairs)) for name, pairs in results.items()}


def resident_kib(prefix):
    status = subprocess.run([*prefix, "cat", "/proc/self/status"], capture_output=True, text=True, check=True)
    return int(status.stdout.split("VmHWM:")[1].split()[0])


def prepare(here):
    run("cc", "-O2", "-D_GNU_SOURCE", "-o", "workload", Path(__file__).with_name("workload.c"))
    run("cc", "-shared", "-o", "empty.so", "-x", "c", os.devnull)
    (here / "files").mkdir()
    for number in range(5000):
        (here / "files" / str(number)).touch()


def main():
    parser = options(__doc__, rounds=5)
    parser.add_argument("--work", action="append", choices=WORKS, help="default: all that have sources")
    parser.add_argument("--xz", type=lambda path: Path(path).resolve(), help="from `apt-get source xz-utils`")
    parser.add_argument("--googletest", default="/usr/src/googletest")
    parser.add_argument("--other-rounds", type=int, default=1, help="for strace, perf and bear (%(default)s)")
    arguments = parser.parse_args()
    works = [work for work in arguments.work or WORKS if arguments.xz or work not in ("configure", "make")]
    if not arguments.xz:
        print("Without --xz FOLDER, the rows for xz are left out.")

    with scratch() as here:
        prepare(here)
        record = [TOOLPROF, "record", "-o", here / "bench.toolprof", "--"]
        small = {
            "empty library": ["env", f"LD_PRELOAD={here / 'empty.so'}"],
            "`TOOLPROF=0`": ["env", f"LD_PRELOAD={SHIM}", "TOOLPROF=0"],
        }
        columns = [*small, *(OTHER_TOOLS if arguments.other_rounds else [])]
        rows, afterwards = [], []
        for work in works:
            title, workload, before = describe(work, arguments)
            # The short works are noisier, and cheap to repeat.
            repeats = 1 if before else 5
            tools = {"bare": [], "toolprof": record, **({} if before else small)}
            ours = compare(tools, workload, before, arguments.rounds * repeats, here)
            (bare, _), (recorded, besides_s) = ours["bare"], ours["toolprof"]
            cells = {name: ratio(ours[name][0], bare, "wall_s") for name in tools}
            if arguments.other_rounds:
                theirs = compare({"bare": [], **OTHER_TOOLS}, workload, before, arguments.other_rounds, here)
                for name in OTHER_TOOLS:
                    cells[name] = f"{ratio(theirs[name][0], theirs['bare'][0], 'wall_s').median:.2f}"
            rows.append([
                title, f"{spread(bare, 'wall_s').median:.2f} s", f"{cells['toolprof']:.3f}",
                f"{ratio(recorded, bare, 'cpu_s'):.3f}", *(cells.get(name, "") for name in columns),
            ])
            if before:
                shares = [100 * after_s / usage.cpu_s for after_s, usage in zip(besides_s, recorded)]
                afterwards.append([title, f"{spread(besides_s)} s", f"{spread(shares):.1f}%"])

        table("Wall time, times bare", ["work", "bare", "toolprof", "toolprof, CPU time", *columns], rows)
        if afterwards:
            table("Everything after the build", ["work", "CPU time", "of the build's"], afterwards)
        added = [resident_kib([TOOLPROF, "-q", "--no-html", "--"]) - resident_kib([]) for _ in range(21)]
        table("Resident memory", ["", "KiB"], [["added to an unsampled `cat`", f"{spread(added):.0f}"]])


if __name__ == "__main__":
    main()
