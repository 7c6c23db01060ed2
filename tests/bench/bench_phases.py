"""The built-in phases on googletest, beside the compilers' own reports.

A report slows its compiler, and not evenly: GCC reads its clocks twice for every token. So each
project is built twice, and the phases of both builds are shown.
"""
import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from measure import TOOLPROF, run, scratch, table

FRONT_END = ["parse", "preprocess", "templates", "generate-ir"]
BACK_END = ["optimize", "codegen"]
COMPILING = [*FRONT_END, *BACK_END, "garbage-collection", "start-up", "unattributed"]
INSTANTIATING = {"InstantiateFunction", "InstantiateClass", "PerformPendingInstantiations"}


def gcc_report(output):
    """(title, our phases, GCC's percentage). Its "phase" rows include garbage collection."""
    seconds = Counter()
    for name, user, system in re.findall(r"(?m)^ (\S.*?) *: +([\d.]+) (?:\(.*?\))? +([\d.]+)", output):
        seconds[name] += float(user) + float(system)

    def share(*names):
        return 100 * sum(seconds[name] for name in names) / seconds["TOTAL"]

    return [
        ("front end", FRONT_END, share("phase parsing", "phase lang. deferred")),
        ("templates", ["templates"], share("template instantiation")),
        ("preprocess", ["preprocess"], share("preprocessing")),
        ("back end", BACK_END, share("phase opt and generate", "phase last asm")),
        ("garbage collection", ["garbage-collection"], share("garbage collection")),
    ]


def covered_us(events):
    total = until = 0
    for start, end in sorted((event["ts"], event["ts"] + event["dur"]) for event in events):
        total += max(0, end - max(start, until))
        until = max(until, end)
    return total


def clang_report(_output):
    """The same from Clang, whose figures are wall time."""
    spent = Counter()
    for path in Path("build").rglob("*.cc.json"):
        events = [event for event in json.loads(path.read_text())["traceEvents"] if "dur" in event]
        spent.update({event["name"]: event["dur"] for event in events if event["name"].startswith("Total ")})
        spent["templates"] += covered_us(event for event in events if event["name"] in INSTANTIATING)
    rows = [
        ("front end", FRONT_END, "Total Frontend"), ("templates", ["templates"], "templates"),
        ("optimize", ["optimize"], "Total Optimizer"), ("codegen", ["codegen"], "Total CodeGenPasses"),
    ]
    return [(title, ours, 100 * spent[name] / spent["Total ExecuteCompiler"]) for title, ours, name in rows]


def build(compiler, flags, source):
    """Returns the build's output, and each phase's percentage of the compilers' time."""
    run("cmake", "-GNinja", "-S", source, "-Bbuild", "-Dgtest_build_samples=ON",
        f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_CXX_FLAGS={flags}")
    output = subprocess.check_output([TOOLPROF, "-q", "--no-html", "--", "ninja", "-Cbuild"], text=True)
    summary = json.loads(subprocess.check_output([TOOLPROF, "summary", "--json"]))
    seconds = {phase["name"]: phase["cpu_s"] for phase in summary["phases"] if phase["name"] in COMPILING}
    return output, Counter({name: 100 * value / sum(seconds.values()) for name, value in seconds.items()})


def compare(compiler, flag, report, options):
    with scratch():
        _, plain = build(compiler, options.flags, options.source)
    with scratch():
        output, timed = build(compiler, f"{options.flags} {flag}", options.source)
        rows = report(output) + [(name, [name], None) for name in ("start-up", "unattributed")]
    table(
        f"Percent of the time of {compiler} {options.flags}".strip(),
        ["", "toolprof, plain build", f"toolprof, with {flag.split()[0]}", "its report"],
        [[title, *(f"{sum(shares[name] for name in ours):.1f}" for shares in (plain, timed)),
          "" if theirs is None else f"{theirs:.1f}"] for title, ours, theirs in rows],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", default="/usr/src/googletest")
    parser.add_argument("--flags", default="", help="for both compilers, as in --flags='-O2 -g'")
    parser.add_argument("--only", choices=["g++", "clang++"])
    options = parser.parse_args()
    if options.only != "clang++":
        compare("g++", "-ftime-report", gcc_report, options)
    if options.only != "g++":
        compare("clang++", "-ftime-trace -ftime-trace-granularity=20", clang_report, options)


if __name__ == "__main__":
    main()
