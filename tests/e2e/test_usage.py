"""Help, the version, and what wrong usage or a wrong file gives."""
import re

import pytest

from harness import command_names, toolprof


def test_version():
    assert re.fullmatch(r"toolprof \d+\.\d+\.\d+\n", toolprof("--version").stdout)


def test_every_command_has_help():
    names = command_names()
    assert "summary" in names
    for name in names:
        assert f"toolprof {name}" in toolprof(name, "--help").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["make"], ["summary", "--no-such"], ["summary", "a", "b"], ["export", "--format", "no-such"]],
)
def test_wrong_usage_exits_2(arguments):
    done = toolprof(*arguments, status=2)
    assert done.stdout == ""
    assert "--help" in done.stderr


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "not a toolprof trace: the file is empty"),
        (b"<!doctype html>", "not a toolprof trace"),
        (b"TOOLPROF\x63\0\0\0", "from a newer version of toolprof (format 99"),
        (b"TOOLPROF\x01\0\0\0\x28", "cut short"),
    ],
)
def test_a_file_that_is_no_readable_trace_is_named(work, content, message):
    (work / "naïve.toolprof").write_bytes(content)
    complaint = toolprof("summary", "naïve.toolprof", status=1).stderr
    assert "naïve.toolprof: " in complaint
    assert message in complaint
