"""--redact leaves no match in anything that toolprof writes."""
import base64
import re
import subprocess
import zlib
from pathlib import Path

import pytest

from harness import SHIM, need, only, record, rows, run, toolprof

SCRIPT = "mkdir hunter1 && cd hunter1 && cp /bin/true hunter2 && ./hunter2 --key=hunter3 --pin 8675309x; true"
REDACT = ["--redact", r"hunter\d", "--redact", r"--pin \K\w+"]
SECRET = re.compile(rb"hunter|8675309x")


def unpacked_trace(path):
    need("zstd")
    return subprocess.check_output(["zstd", "-d"], input=Path(path).read_bytes()[12:])


def unpacked_page(path):
    page = Path(path).read_bytes()
    parts = re.findall(rb"<script[^>]*>([A-Za-z0-9+/=]+)</script>", page)
    return page + b"".join(zlib.decompress(base64.b64decode(part)) for part in parts)


def test_record():
    done = toolprof("record", *REDACT, "--", "sh", "-c", SCRIPT)
    assert not SECRET.search(done.stderr.encode())
    assert not SECRET.search(unpacked_trace("build.toolprof"))
    assert not SECRET.search(unpacked_page("build.html"))
    (argv,) = [row["argv"] for row in rows() if row["name"].startswith("***")]
    assert re.sub(r"\d", "N", " ".join(argv)) == "./***N*** --key=***N*** --pin ***N***"


def test_collect(work):
    run("sh", "-c", SCRIPT, env={"LD_PRELOAD": SHIM, "TOOLPROF": 1})
    toolprof("collect", *REDACT)
    assert not SECRET.search(unpacked_trace("build.toolprof"))
    assert only(rows(), "cp")["writes"] == [f"{work}/***1***/***2***"]


def test_report():
    toolprof("-q", "--", "sh", "-c", SCRIPT)
    assert SECRET.search(unpacked_page("build.html"))
    toolprof("report", *REDACT)
    assert not SECRET.search(unpacked_page("build.html"))


def test_every_export():
    record("sh", "-c", SCRIPT)
    for form in toolprof("export", status=2).stderr.split("one of: ")[1].split("\n")[0].split(", "):
        assert not SECRET.search(toolprof("export", "--format", form, *REDACT).stdout.encode())


@pytest.mark.parametrize("pattern", ["(", "a{2,1}"])
def test_a_bad_pattern_stops_before_the_build(pattern):
    assert "--redact" in toolprof("--redact", pattern, "--", "touch", "ran", status=2).stderr
    assert not Path("ran").exists()
