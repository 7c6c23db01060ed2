"""Which files each process read and wrote, under which names, and when it finished them."""
import os
from pathlib import Path

import pytest

from harness import FIXTURES, TOOLPROF, named, only, record, rows, run, summary


def local(paths):
    """Those in the working folder, relative to it."""
    here = os.getcwd() + "/"
    return sorted(path[len(here):] for path in paths if path.startswith(here))


def make(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text\n")


def test_every_way_to_open():
    run("cc", "-o", "toucher", FIXTURES / "files" / "touch_files.c")
    reads = ["read-and-write", "read-checked", "read-checked-at", "read-fopen", "read-freopen", "read-open",
             "sub/read-at", "sub/read-open"]
    make(*reads, "read-spawn", "doomed")
    toucher, child = record("./toucher")
    assert local(toucher["reads"]) == reads
    assert local(toucher["writes"]) == [
        "read-and-write", "sub/write-after-chdir", "sub/write-link", "write-creat", "write-fopen",
        "write-renamed",
    ]
    assert "/dev/null" not in toucher["writes"]
    assert (local(toucher["deletes"]), toucher["failed_opens"]) == (["doomed"], 1)
    assert (local(child["reads"]), local(child["writes"])) == (["read-spawn"], ["sub/write-spawn"])


def test_a_file_has_one_name_even_if_the_way_to_it_is_gone():
    make("real/deep/file")
    os.symlink("real/deep", "short")
    script = "cat short/file real/deep/../deep/file short/../deep//file; rm short; rm -r real"
    assert local(only(record("sh", "-c", script), "cat")["reads"]) == ["real/deep/file"]


def test_the_kernels_files_are_told_by_where_they_are():
    make("in")
    (row,) = record("sh", "-c", "read a </proc/self/cwd/in; cd /proc; read a <version")
    assert row["reads"] == [os.path.abspath("in")]


def test_a_link_that_changes_is_followed_again():
    make("one/file", "two/file")
    script = "ln -s one now; read a <now/file; ln -sfn two now; read a <now/file"
    assert local(record("sh", "-c", script)[0]["reads"]) == ["one/file", "two/file"]


def test_a_symbolic_link_depends_on_what_it_leads_to():
    make("libx.so.1")
    (row,) = record("ln", "-s", "libx.so.1", "libx.so")
    assert (local(row["reads"]), local(row["writes"])) == (["libx.so.1"], ["libx.so"])


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_redirection_counts_for_its_command(shell):
    make("in")
    processes = record(shell, "-c", "sort <in >out; env tac <in >>more; sh -c 'date; true' 2>log; true")
    sort, tac = only(processes, "sort"), only(processes, "tac")
    assert (local(sort["reads"]), local(sort["writes"]), local(tac["writes"])) == (["in"], ["out"], ["more"])
    assert sort["written_ns"][os.path.abspath("out")] == sort["end_ns"]
    assert local(only(processes, "date")["writes"]) == []


def test_the_log_of_the_whole_build_is_nobodys_output():
    run("sh", "-c", '"$@" >build.log', "sh", TOOLPROF, "-q", "--", "sh", "-c", "ls; exec ls")
    assert [local(row["writes"]) for row in rows()] == [[], [], []]


def test_an_output_goes_by_its_final_name():
    make("in")
    script = """cp in tmp; mv tmp next; mv next first
        sort in -o tmp; mv tmp second
        touch tmp; rm tmp
        mkdir -p staging/sub; tee staging/sub/third <in; mv staging done"""
    processes = record("sh", "-c", script)
    written = {name: local(only(processes, name)["writes"]) for name in ("cp", "sort", "touch", "tee")}
    assert written == {"cp": ["first"], "sort": ["second"], "touch": ["tmp"], "tee": ["done/sub/third"]}
    assert local(named(processes, "mv")[0]["writes"]) == ["first"]


def test_a_file_is_finished_at_its_last_close():
    script = "echo >early; { echo; sleep 0 >other; echo; } >late; ls; exec 5>never; true"
    processes = record("sh", "-c", script)
    shell, sleep, ls = processes
    finished = {os.path.basename(path): time_ns for path, time_ns in shell["written_ns"].items()}
    assert finished["early"] <= sleep["start_ns"]
    assert sleep["end_ns"] <= finished["late"] <= ls["start_ns"]
    assert finished["never"] == shell["end_ns"]


def test_threads_lose_nothing():
    run("cc", "-pthread", "-o", "threads", FIXTURES / "files" / "many_threads.c")
    (row,) = record("./threads")
    assert local(row["writes"]) == sorted(f"{prefix}{i}" for prefix in "abcd" for i in range(2000))


def test_what_a_killed_process_had_in_hand_is_a_gap():
    record("sh", "-c", "sh -c ': >file; kill -9 $$'; true")
    assert summary()["gaps"]["lost_events"] == 1


def test_no_files():
    make("in")
    (row,) = record("cp", "in", "out", flags=["--no-files"])
    assert (row["reads"], row["writes"], row["failed_opens"]) == (None, None, None)
