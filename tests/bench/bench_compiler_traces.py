"""What --compiler-traces costs, and how well it predicts the saving from a precompiled header."""
import json
import shutil
import subprocess
from pathlib import Path

from measure import ROOT, SHIM, TOOLPROF, interleave, options, ratio, run, scratch, spread, table

GOOGLETEST = Path("/usr/src/googletest/googletest")
SAMPLES = sorted((GOOGLETEST / "samples").glob("*_unittest.cc"))
CXX_FLAGS = ["-O1", f"-I{GOOGLETEST}/include"]
C_SOURCE = ROOT / "collector" / "trace" / "read.c"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def recording():
    return {"LD_PRELOAD": SHIM, "TOOLPROF": 1, "TOOLPROF_DIR": Path("logs").resolve()}


def overhead(command, rounds):
    """Against recording without timings, so that only the asking is measured."""
    runs = interleave(
        {
            "recorded": lambda: run(*command, env=recording()),
            "timed": lambda: run(*command, env={**recording(), "TOOLPROF_COMPILER_TRACES": 1}),
        },
        rounds,
        before=lambda: shutil.rmtree("logs", ignore_errors=True),
    )
    cost = ratio(runs["timed"], runs["recorded"], "cpu_s")
    return [f"{spread(runs['recorded'], 'cpu_s').median:.2f} s", f"{cost:.3f}"]


def measure_overhead(compilers, rounds):
    glib_flags = output("pkg-config", "--cflags", "glib-2.0").split()
    c_flags = ["-O2", "-D_GNU_SOURCE", f"-I{ROOT}/include", *glib_flags]
    rows = []
    for compiler in compilers:
        rows.append([compiler, "C", *overhead([compiler, *c_flags, "-c", C_SOURCE], rounds * 4)])
        rows.append([compiler, "C++", *overhead([compiler, *CXX_FLAGS, "-c", SAMPLES[0]], rounds)])
    table("Asking for compiler timings", ["compiler", "source", "CPU time", "ratio with timings"], rows)


def predict_and_precompile(compiler):
    """Each sample is compiled in all three ways before the next, since a machine's speed drifts."""
    Path("all.h").write_text('#include "gtest/gtest.h"\n')
    made = Path("all.h.gch" if compiler == "gcc" else "all.h.pch")
    saved_s = -run(compiler, *CXX_FLAGS, "-x", "c++-header", "all.h", "-o", made).cpu_s
    plain_s = 0
    shutil.rmtree("logs", ignore_errors=True)
    for sample in SAMPLES:
        command = [compiler, *CXX_FLAGS, "-c", sample]
        run(*command, env={**recording(), "TOOLPROF_COMPILER_TRACES": 1})
        cpu_s = run(*command).cpu_s
        plain_s += cpu_s
        saved_s += cpu_s - run(*command, "-include", "all.h", "-Werror=invalid-pch").cpu_s
    made.unlink()

    run(TOOLPROF, "collect", "logs")
    summary = json.loads(output(TOOLPROF, "summary", "--json"))
    first, plan = summary["compiler"]["headers"]["largest"][0], summary["compiler"]["precompile"]
    return [
        compiler,
        f"{plain_s:.1f} s",
        f"{Path(first['name']).name}, {first['total_s'] / summary['cpu_s']:.0%}",
        f"{plan['cpu_saving_s']:.1f} s for {', '.join(Path(path).name for path in plan['headers'])}",
        f"{saved_s:.1f} s",
    ]


def main():
    parser = options(__doc__, rounds=9)
    parser.add_argument("--only", choices=["overhead", "prediction"])
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang"])
    arguments = parser.parse_args()
    with scratch():
        if arguments.only != "prediction":
            measure_overhead(arguments.compilers, arguments.rounds)
        if arguments.only != "overhead":
            table(
                "Precompiling for googletest's samples",
                ["compiler", "CPU time", "first header", "predicted saving", "saved by gtest.h"],
                [predict_and_precompile(compiler) for compiler in arguments.compilers],
            )


if __name__ == "__main__":
    main()
