"""Logs, cut at every byte. tests/unit/test_trace.c does the same to a trace."""
import json
from collections import Counter
from pathlib import Path

from harness import SHIM, named, only, rows, run, toolprof

FRAME_START = b"\x28\xb5\x2f\xfd"


def test_a_cut_log_gives_its_valid_part_and_spares_the_others(work):
    recording = {"LD_PRELOAD": SHIM, "TOOLPROF": 1, "TOOLPROF_DIR": work / "logs"}
    run("sh", "-c", "cat /etc/passwd; exit 3", status=3, env=recording, cwd="/")
    toolprof("collect", "--no-clear", "logs")
    shell, cat = rows()
    (log,) = work.glob(f"logs/toolprof.pid_{shell['pid']}.*")
    content = log.read_bytes()

    for size in range(len(content)):
        log.write_bytes(content[:size])
        complaint = toolprof("collect", "--no-clear", "logs").stderr
        # Only a cut between two frames cannot be told from a process that was killed.
        assert (log.name in complaint) != (size > 0 and content.startswith(FRAME_START, size)), size
        processes = rows()
        for field in ("argv", "reads", "exit_code"):
            assert only(processes, "cat")[field] == cat[field], size
        shells = [(row["argv"], row["exit_code"], row["end_ns"]) for row in named(processes, "sh")]
        has_its_start = size >= content.index(FRAME_START, 1)
        assert shells == [(shell["argv"], None, None)] * has_its_start, size
        assert len(processes) == 1 + has_its_start


def test_a_cut_log_of_emscripten_keeps_its_whole_records():
    start = json.dumps({"pid": 7, "subprocessPid": 7, "op": "start", "time": 1.999,
                        "cmdLine": ["emcc", "a.c"]})
    end = json.dumps({"pid": 7, "subprocessPid": 7, "op": "exit", "time": 2, "returncode": 3})
    content = f"[\n{start},\n{end}\n]\n"
    folders = [Path(str(size)) for size in range(len(content))]
    for size, folder in enumerate(folders):
        folder.mkdir()
        (folder / "toolchain_profiler.pid_7.json").write_text(content.replace("999", f"{size:03}")[:size])
    # The folders have the same pid at the same time, as those of several machines may. Only their
    # starts differ, or they would be one process that was given many times.
    toolprof("collect", *folders)
    assert Counter((*row["argv"], row["exit_code"]) for row in rows()) == {
        ("emcc", "a.c", None): len(f",\n{end}"), ("emcc", "a.c", 3): len("\n]\n")}
