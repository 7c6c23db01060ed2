"""The report of a large generated build: its size, and how fast Chromium opens and draws it."""
import json
import subprocess
from types import SimpleNamespace

from measure import BUILD, ROOT, TOOLPROF, interleave, mib, options, ratio, run, scratch, spread, table

BASELINE = 1000


def time_page(page):
    command = [ROOT / "tests/browser/run", ROOT / "tests/bench/time-page.ts", page]
    return SimpleNamespace(**json.loads(subprocess.check_output(command)))


def make_page(folder, processes, noise):
    # One process in four is a compiler, so 400 headers make 100 file events a process. The page
    # has no file events, and a million processes with that many would only take longer to write.
    reads = 400 if processes <= 100_000 else 40
    run(BUILD / "tests/bench/generate_trace", processes, reads, 1, "build.toolprof", noise)
    page = folder / f"{processes}.html"
    writing = run(TOOLPROF, "report", "build.toolprof", "-o", page)
    return page, writing, run(TOOLPROF, "summary", "build.toolprof")


def main():
    parser = options(__doc__)
    parser.add_argument("--processes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--noise", type=int, default=0, help="random letters in each name, up to 200")
    arguments = parser.parse_args()
    with scratch() as folder:
        pages = {size: make_page(folder, size, arguments.noise) for size in [BASELINE, *arguments.processes]}
        variants = {size: lambda page=page: time_page(page) for size, (page, *_) in pages.items()}
        times = interleave(variants, arguments.rounds)

        def timing(size, field):
            median_ms = spread(times[size], field).median * 1000
            return f"{median_ms:,.1f} ms, ratio {ratio(times[size], times[BASELINE], field):.2f}"

        table(
            "The report of a generated build",
            ["processes", "page", "written in", "summary alone",
             "overview opens", "timeline opens", "a frame"],
            [
                [f"{size:,}", f"{page.stat().st_size / 1e6:.1f} MB",
                 f"{writing.cpu_s:.1f} s of CPU, {mib(writing.peak_bytes)}", f"{summary.cpu_s:.1f} s",
                 *(timing(size, field) for field in ("overview_s", "timeline_s", "frame_s"))]
                for size, (page, writing, summary) in pages.items()
            ],
        )


if __name__ == "__main__":
    main()
