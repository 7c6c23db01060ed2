"""The exports that other tools read. tests/browser/chrome.test.ts opens one in a real viewer."""
import json
import shlex
from collections import defaultdict
from pathlib import Path

import pytest

from harness import need, record, run, toolprof

MAKEFILE = """\
app: a.o b.o
\tcc a.o b.o -o app
%.o: %.c
\tsleep 0.05 & cc -MD -MF $@.d -c $< -o $@
"""


def export(form):
    return json.loads(toolprof("export", "--format", form).stdout)


@pytest.fixture
def sources(work):
    (work / "a.c").write_text("int main(void) { return 0; }\n")
    (work / "b.c").write_text("int b;\n")
    (work / "Makefile").write_text(MAKEFILE)


def bars_by_track(events):
    """Checks that bars only nest, as Perfetto drops those that overlap."""
    tracks = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            tracks[event["pid"], event["tid"]].append(event)
    for bars in tracks.values():
        ends = []
        for bar in sorted(bars, key=lambda bar: bar["ts"]):
            ends = [end for end in ends if end > bar["ts"]]
            assert all(bar["ts"] + bar["dur"] <= end for end in ends), bar
            ends.append(bar["ts"] + bar["dur"])
    return tracks


def test_chrome_has_bars_arrows_and_counters(sources):
    processes = record("make", "-j2")
    events = export("chrome")["traceEvents"]
    tracks = bars_by_track(events)
    assert sum(map(len, tracks.values())) == len(processes)
    assert {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"} == set(tracks)

    def step_at(end):
        bars = tracks[end["pid"], end["tid"]]
        return [bar for bar in bars if bar["ts"] <= end["ts"] < bar["ts"] + bar["dur"]][-1]["args"]["step"]

    starts = {event["id"]: event for event in events if event["ph"] == "s" and event["cat"] == "file"}
    finishes = {event["id"]: event for event in events if event["ph"] == "f"}
    arrows = {(step_at(start), step_at(finishes[number])) for number, start in starts.items()}
    assert arrows == {("a.o", "app"), ("b.o", "app")}

    counts = [event["args"] for event in events if event["ph"] == "C"]
    assert max(count.get("cores", 0) for count in counts) > 0
    assert max(count.get("MiB", 0) for count in counts) > 1


def test_an_arrow_leaves_when_its_file_is_finished(sources, work):
    """Also if the compiler is a script that had long been replaced by then, as emcc is."""
    (work / "gcc").write_text('#!/bin/sh\nexec cc "$@"\n')
    (work / "gcc").chmod(0o755)
    (work / "Makefile").write_text("app: a.o\n\t./gcc a.o -o app\na.o:\n\t./gcc -c a.c\n")
    record("make")
    rows = map(json.loads, toolprof("export", "--format", "processes").stdout.splitlines())
    (assembler,) = (row for row in rows if row["name"] == "as")
    (start,) = (event for event in export("chrome")["traceEvents"] if event["ph"] == "s")
    assert start["ts"] == assembler["written_ns"][str(work / "a.o")] // 1000


def test_compile_commands_agree_with_cmake(sources, work):
    need("cmake", "ninja", "clang-tidy")
    (work / "b.c").write_text('const char *b = GREETING;\nint f(void) { return 1 / 0; }\n')
    (work / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_executable(app a.c b.c)\n"
        'target_compile_definitions(app PRIVATE "GREETING=\\"a b\\"")\n'
    )
    record("sh", "-c", "cmake -GNinja -Bout -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake --build out")
    ours = {(one["directory"], one["file"], *one["arguments"]) for one in export("compile-commands")}
    theirs = json.loads(Path("out/compile_commands.json").read_text())
    assert ours == {(one["directory"], one["file"], *shlex.split(one["command"])) for one in theirs}

    Path("out/compile_commands.json").unlink()
    toolprof("export", "--format", "compile-commands", "-o", "compile_commands.json")
    findings = run("clang-tidy", "-p", ".", "--config={}", "b.c").stdout
    assert "division by zero" in findings
    assert "error" not in findings


def test_compile_commands_give_each_source_once(sources, work):
    record("sh", "-c", "cc -E a.c >/dev/null; cc -O1 a.c -g b.c -o app; cc -O1 a.c -g b.c -o app; true")
    assert export("compile-commands") == [
        {"directory": str(work), "file": f"{work}/{name}", "arguments": f"cc -O1 {name} -g -o app".split()}
        for name in ("a.c", "b.c")
    ]


def test_compile_commands_survive_a_cache_hit(sources, work):
    need("ccache")
    command, cache = ["ccache", "cc", "-c", "a.c", "-o", "a.o"], {"CCACHE_DIR": work / "cache"}
    for _ in ("miss", "hit"):
        record(*command, env=cache)
        (entry,) = export("compile-commands")
        assert (entry["arguments"], entry["output"]) == (command[1:], str(work / "a.o"))
