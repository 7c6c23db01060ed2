"""Input beyond the limits is refused with a message, and without first using the memory."""
import resource
from pathlib import Path

import pytest

from harness import record, summary, toolprof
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


def test_a_log_that_unpacks_beyond_the_limit_is_counted_and_kept(work):
    log = work / "logs" / "toolprof.pid_1.0.zst"
    log.parent.mkdir()
    log.write_bytes(frame(b"", zeros=64 << 10) * 80_000)
    limited("collect", log.parent)
    assert summary()["gaps"]["damaged_logs"] == 1
    assert log.exists()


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
