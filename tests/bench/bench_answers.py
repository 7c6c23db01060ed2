"""How the CPU time of the commands that read a trace grows with a build of ten times the size."""
import json
import subprocess
import sys

from measure import BUILD, ROOT, TOOLPROF, interleave, options, ratio, run, scratch, spread, table

sys.path.append(str(ROOT / "tests" / "e2e"))
from traces import Sketch  # noqa: E402

FORMATS = ["processes", "chrome", "compile-commands", "folded"]


def many_steps(processes):
    trace = f"steps-{processes}.toolprof"
    run(BUILD / "tests/bench/generate_trace", processes, 400, 1, trace)
    return trace


def one_wide_command(sources):
    sketch, trace = Sketch(), f"wide-{sources}.toolprof"
    sketch.process(-1, ["javac", *(f"C{n}.java" for n in range(sources))], 0, 1000,
                   writes=[f"/project/C{n}.class" for n in range(sources)])
    sketch.save(trace)
    return trace


def commands(processes):
    trace = many_steps(processes)
    header = json.loads(subprocess.check_output([TOOLPROF, "summary", "--json", trace]))["headers"][0]
    return {
        "summary": ["summary", trace],
        "whatif -j 16": ["whatif", "-j16", trace],
        "whatif --memory 8G": ["whatif", "--memory=8G", trace],
        "why": ["why", header["path"], trace],
        "diff": ["diff", trace, trace],
        **{f"export {name}": ["export", "--format", name, trace] for name in FORMATS},
        "summary of one command with as many sources": ["summary", one_wide_command(processes)],
    }


def compare(small, large, rounds):
    runs = interleave({1: lambda: run(TOOLPROF, *small), 10: lambda: run(TOOLPROF, *large)}, rounds)
    return [*(f"{spread(runs[size], 'cpu_s').median:.2f} s" for size in runs),
            format(ratio(runs[10], runs[1], "cpu_s"), ".1f")]


def main():
    parser = options(__doc__, rounds=3)
    parser.add_argument("--processes", type=int, default=100_000, help="of the larger build (%(default)s)")
    arguments = parser.parse_args()
    sizes = [arguments.processes // 10, arguments.processes]
    with scratch():
        small, large = map(commands, sizes)
        table("CPU time of the answers", ["", *(f"{size:,} processes" for size in sizes), "ratio"],
              [[name, *compare(small[name], large[name], arguments.rounds)] for name in small])


if __name__ == "__main__":
    main()
