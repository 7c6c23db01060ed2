"""Turning a million Emscripten records into a trace, against cJSON merely parsing them."""
import ctypes
import ctypes.util
import re
import time

from measure import ROOT, TOOLPROF, Usage, interleave, mib, options, ratio, run, scratch, spread, table

SAMPLE = ROOT / "tests" / "fixtures" / "emscripten" / "build" / "logs"
TARGET = 2


def sample_builds(records):
    """The logs of the sample build over and over, with other pids, times and file names."""
    texts = [path.read_text() for path in sorted(SAMPLE.iterdir())]
    per_build = sum(text.count('"op"') for text in texts)
    for build in range(-(-records // per_build)):
        for text in texts:
            text = re.sub(r'(?i)(pid":)(\d+)', lambda m: f"{m[1]}{int(m[2]) + 64 * build}", text)
            text = re.sub(r'("time":)(\d+)', lambda m: f"{m[1]}{int(m[2]) + 2 * build}", text)
            yield text.replace("area.", f"area{build}.").replace("main.", f"main{build}.")


def write_logs(folder, texts):
    folder.mkdir()
    for text in texts:
        pid = re.search(r"\d+", text)[0]
        (folder / f"toolchain_profiler.pid_{pid}.json").write_text(text)
    return folder


def parse_alone(folder):
    """The time in cJSON_Parse only: reading the files and freeing the trees are not counted."""
    cjson = ctypes.CDLL(ctypes.util.find_library("cjson"))
    cjson.cJSON_Parse.restype = ctypes.c_void_p
    cpu_s = 0
    for path in folder.iterdir():
        text = path.read_bytes()
        cpu_s -= time.process_time()
        tree = cjson.cJSON_Parse(text)
        cpu_s += time.process_time()
        assert tree, path
        cjson.cJSON_Delete(ctypes.c_void_p(tree))
    return Usage(cpu_s, cpu_s, 0)


def measure(folder, rounds):
    variants = {
        "parse": lambda: parse_alone(folder),
        "collect": lambda: run(TOOLPROF, "collect", "--no-clear", folder),
    }
    runs = interleave(variants, rounds)
    return [
        f"{len(list(folder.iterdir())):,}",
        spread(runs["parse"], "cpu_s"),
        spread(runs["collect"], "cpu_s"),
        ratio(runs["collect"], runs["parse"], "cpu_s"),
        mib(spread(runs["collect"], "peak_bytes").median),
    ]


def main():
    parser = options(__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    arguments = parser.parse_args()
    texts = list(sample_builds(arguments.records))
    joined = "[\n" + ",\n".join(text.strip("[]\n") for text in texts) + "\n]\n"
    with scratch() as folder:
        layouts = [write_logs(folder / "many", texts), write_logs(folder / "one", [joined])]
        table(
            f"Importing {arguments.records:,} Emscripten records (target: at most {TARGET} times cJSON)",
            ["logs", "cJSON alone, CPU s", "collect, CPU s", "ratio", "peak memory"],
            [measure(layout, arguments.rounds) for layout in layouts],
        )


if __name__ == "__main__":
    main()
