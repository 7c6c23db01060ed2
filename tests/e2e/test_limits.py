"""Input beyond the limits is refused with a message, and without first using the memory."""
import json
import os
import resource
import struct
from pathlib import Path

import pytest

from harness import FIXTURES, SHIM, TOOLPROF, need, record, rows, run, small_stack, summary, toolprof
from traces import HEADER, Sketch, frame, number

GIB = 1 << 30


def limited(*arguments, mib=512, **options):
    """As under `ulimit -v`."""
    return toolprof(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mib << 20,) * 2), **options
    )


def rows_of_nothing(count):
    """A trace whose table of processes has no columns, so that its rows cost it a byte each."""
    return frame(number(0) + number(0) + b"processes\0" + number(count), zeros=count)


@pytest.mark.parametrize(
    "body, message",
    [
        (lambda: frame(b"", zeros=9 * GIB), "more than the limit of 8 GiB"),
        (lambda: frame(b"", zeros=2 * GIB), "not enough memory"),
        (lambda: frame(number(0) + number(GIB), zeros=100), "damaged"),
        (lambda: rows_of_nothing(20_000_000), "damaged"),
    ],
    ids=["beyond-the-limit", "beyond-memory", "strings", "rows"],
)
def test_a_small_trace_that_claims_to_be_huge(body, message):
    Path("build.toolprof").write_bytes(HEADER + body())
    assert message in limited("summary", status=1).stderr


@pytest.mark.parametrize("line", ["summary huge", "collect huge", "callgraph huge", "split huge"])
def test_a_huge_file_is_not_read(line):
    record("true")
    with open("huge", "wb") as huge:
        huge.truncate(9 * GIB)
    assert "huge: " in (complaint := limited(*line.split(), status=1).stderr)
    assert "limit" in complaint


@pytest.mark.parametrize("mib, message", [(512, "Cannot allocate memory"), (2048, "limit of 1 GiB")])
def test_input_without_an_end(mib, message):
    assert message in limited("summary", "/dev/zero", mib=mib, status=1).stderr


def test_a_trace_may_come_through_a_pipe():
    processes = record("sh", "-c", "true " + os.urandom(60_000).hex(), os.urandom(60_000).hex())
    piped = run("bash", "-c", '"$0" export --format processes <(cat build.toolprof)', TOOLPROF).stdout
    assert json.loads(piped) == processes[0]


def test_a_log_that_unpacks_beyond_the_limit_is_counted_and_kept(work):
    log = work / "logs" / "toolprof.pid_1.0.zst"
    log.parent.mkdir()
    log.write_bytes(frame(b"", zeros=64 << 10) * 80_000)
    limited("collect", log.parent)
    assert summary()["gaps"]["damaged_logs"] == 1
    assert log.exists()


@pytest.mark.parametrize("command, mib", [("split", 4), ("callgraph", 256)])
def test_text_beyond_its_limit(command, mib):
    with open("huge", "wb") as huge:
        huge.truncate((mib << 20) + 1)
    assert f"huge: over {mib} MiB" in limited(command, "huge", status=1).stderr


@pytest.mark.parametrize("stream", [
    lambda: frame(b"", zeros=3 * GIB),
    lambda: (b"bvxn" + struct.pack("<II", GIB, 8) + b"\6" + bytes(7)) * 3 + b"bvx$",
], ids=["zstd", "lzfse"])
def test_a_profile_that_unpacks_beyond_the_limit(work, stream):
    Path("app.profdata.compressed").write_bytes(stream())
    assert "limit" in limited("pgo", "decompress", "--input=.", "--output=out", status=1).stderr
    assert not (work / "out").exists()


def test_json_that_nests_too_deep_is_damage(work):
    log = work / "logs" / "toolchain_profiler.pid_7.json"
    log.parent.mkdir()
    start = '{"pid":7,"op":"start","time":1,"cmdLine":%s}'
    log.write_text(f"[{start % ('[' * 10**6 + ']' * 10**6)},\n{start % '[]'}]")
    assert "has 1 torn or unreadable record" in limited("collect", log.parent).stderr
    assert len(rows()) == 1


def test_dot_that_nests_too_deep():
    need("dot")
    Path("deep.dot").write_text("digraph " + "{" * 10**5 + "a" + "}" * 10**5)
    assert "deep.dot: " in limited("callgraph", "deep.dot", status=1).stderr


def test_a_real_chain_of_10_000_processes_needs_no_stack():
    run("cc", "-o", "chain", FIXTURES / "trees" / "chain.c")
    run("./chain", "10000", "first", env={"LD_PRELOAD": SHIM, "TOOLPROF": 1})
    toolprof("report", preexec_fn=small_stack)
    assert [row["parent"] for row in rows()] == [None, *range(9999)]


def test_running_out_of_memory_is_an_ordinary_failure():
    sketch = Sketch()
    for _ in range(400):
        sketch.process(-1, ["tool", "x" * (1 << 20)], 0, 1)
    sketch.save()
    done = limited("export", "--format", "processes", mib=256, status=1)
    assert (done.stdout, done.stderr) == ("", "toolprof: out of memory\n")


def test_a_real_build_fits_in_little_memory(work):
    (work / "app.c").write_text("int main(void) { return 0; }\n")
    assert "build.html" in limited("--", "make", "app").stderr
