"""Files from every released format version must open, whole. Never change these fixtures."""
import json

import pytest

from harness import FIXTURES, rows, summary, toolprof

VERSIONS = sorted((FIXTURES / "formats").iterdir())


def assert_rows_as_released(version, trace):
    """Later releases may add fields."""
    released = [json.loads(line) for line in open(version / "processes.jsonl")]
    assert [{key: row[key] for key in released[0]} for row in rows(trace)] == released
    assert summary(trace)["gaps"]["damaged_logs"] == 0


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_released_trace(version):
    trace = version / "build.toolprof"
    assert_rows_as_released(version, trace)
    stacks = toolprof("export", trace, "--format", "folded").stdout
    assert sorted(stacks.splitlines()) == sorted((version / "stacks.folded").read_text().splitlines())
    toolprof("report", trace, "-o", "build.html")


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_released_logs(version):
    toolprof("collect", "--no-clear", version / "logs")
    assert_rows_as_released(version, "build.toolprof")
