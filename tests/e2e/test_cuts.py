"""Real logs, cut at every byte. tests/unit/test_trace.c does the same to a trace.

Each cut has a folder of its own, so that one `collect` reads them all apart.
"""
import json
import shutil
from collections import Counter
from pathlib import Path

from harness import SHIM, named, rows, run, summary, toolprof


def collect_every_cut(log, *whole_logs):
    content = log.read_bytes()
    folders = [Path(str(size)) for size in range(len(content))]
    for size, folder in enumerate(folders):
        folder.mkdir()
        (folder / log.name).write_bytes(content[:size])
        for other in whole_logs:
            shutil.copy(other, folder)
    toolprof("collect", "--no-clear", *folders)
    return len(folders)


def test_a_cut_log_gives_its_valid_part_and_spares_the_others(work):
    script = "cat /etc/passwd; exit 3"
    run("sh", "-c", script, status=3, env={"LD_PRELOAD": SHIM, "TOOLPROF": 1, "TOOLPROF_DIR": "logs"})
    toolprof("collect", "--no-clear", "logs")
    shell, cat = rows()
    logs = [next(work.glob(f"logs/toolprof.pid_{row['pid']}.*")) for row in (shell, cat)]
    cuts = collect_every_cut(*logs)

    processes = rows()
    cats, shells = named(processes, "cat"), named(processes, "sh")
    assert len(processes) == len(cats) + len(shells)
    assert len(cats) == cuts
    for row in cats:
        assert (row["argv"], row["reads"], row["exit_code"]) == (cat["argv"], cat["reads"], 0)
    assert 0 < len(shells) < cuts
    for row in shells:
        assert (row["argv"], row["exit_code"], row["end_ns"]) == (shell["argv"], None, None)
    # Only a cut between two frames cannot be told from a process that was killed.
    frames = logs[0].read_bytes().count(b"\x28\xb5\x2f\xfd")
    assert summary()["gaps"]["damaged_logs"] == cuts - (frames - 1)


def test_a_cut_log_of_emscripten_keeps_its_whole_records():
    start = json.dumps({"pid": 7, "subprocessPid": 7, "op": "start", "time": 1, "cmdLine": ["emcc", "a.c"]})
    end = json.dumps({"pid": 7, "subprocessPid": 7, "op": "exit", "time": 2, "returncode": 3})
    log = Path("toolchain_profiler.pid_7.json")
    log.write_text(f"[\n{start},\n{end}\n]\n")
    collect_every_cut(log)
    # The folders have the same pid at the same time, as those of several machines may.
    assert Counter((*row["argv"], row["exit_code"]) for row in rows()) == {
        ("emcc", "a.c", None): len(f",\n{end}"), ("emcc", "a.c", 3): len("\n]\n")}
