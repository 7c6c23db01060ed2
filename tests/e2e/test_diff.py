"""`toolprof diff` on real builds. tests/unit/test_diff.c has the rules about time."""
import json
from pathlib import Path

import pytest

from harness import need, record, toolprof

MAKEFILE = """\
SOURCES ?= a b
$(OUT)/app: $(SOURCES:%=$(OUT)/%.o)
\tcc -o $@ $^
$(OUT)/%.o: $(CURDIR)/%.c
\t$(CC) $(CFLAGS) -I$(OUT) -c $< -o $@
"""


def build(folder, *settings, out="out", b_source="int b;", flags=()):
    """Builds a small project in `folder` and returns the path of its trace."""
    root = Path(folder).resolve()
    (root / out).mkdir(parents=True)
    (root / "Makefile").write_text(MAKEFILE)
    (root / "a.c").write_text("int main(void) { return 0; }\n")
    (root / "b.c").write_text(b_source + "\n")
    (root / "c.c").write_text("int c;\n")
    trace = root / "build.toolprof"
    record("make", f"OUT={out}", *settings, cwd=root, trace=trace, flags=flags)
    return trace


def changes(before, after):
    """Those that do not depend on how busy the machine is."""
    found = json.loads(toolprof("diff", before, after, "--json").stdout)["changes"]
    return {Path(one["name"]).name: one for one in found if one["cause"] not in ("cpu", "waiting")}


@pytest.mark.parametrize("flags", [[], ["--no-files"]])
def test_folders_and_temporary_names_are_no_change(flags):
    assert changes(build("one", flags=flags), build("deep/er/two", out="other", flags=flags)) == {}


def test_flags():
    found = changes(build("one", "CFLAGS=-O1"), build("two", "CFLAGS=-O2 -g"))
    assert sorted(found) == ["a.o", "b.o"]
    for change in found.values():
        assert (change["cause"], change["detail"]) == ("flags", "-O1 → -O2 -g")
        assert (change["flags_removed"], change["flags_added"]) == (["-O1"], ["-O2", "-g"])


def test_folders_named_after_their_compilers():
    need("gcc", "clang")
    found = changes(build("one", "CC=gcc", out="gcc"), build("two", "CC=clang", out="clang"))
    assert "gcc" in found["a.o"]["flags_removed"] and "clang" in found["a.o"]["flags_added"]


def test_a_new_header():
    found = changes(build("one"), build("two", b_source="#include <stdio.h>"))
    assert list(found) == ["b.o"]
    assert found["b.o"]["cause"] == "inputs"
    assert found["b.o"]["inputs_added"][0] == "/usr/include/stdio.h"


@pytest.mark.parametrize("flags", [[], ["--no-files"]])
def test_added_and_removed_steps_change_the_inputs_of_the_link(flags):
    found = changes(build("one", flags=flags), build("two", "SOURCES=a c", flags=flags))
    causes = {name: change["cause"] for name, change in found.items()}
    assert causes == {"b.o": "removed", "c.o": "added", "app": "inputs"}
    assert found["app"]["detail"] == "b.o → c.o"
    assert found["b.o"]["delta_s"] < 0 < found["c.o"]["delta_s"]


def test_names_that_a_script_makes_up_and_leaves_behind(work):
    (work / "a.c").write_text("int main(void) { return 0; }\n")
    (work / "build.sh").write_text('o=$(mktemp -u XXXXXXXX).o\ncc -c a.c -o "$o"\ncc "$o" -o app\ntrue\n')
    record("sh", "build.sh", trace="one.toolprof")
    record("sh", "build.sh", trace="two.toolprof")
    assert changes("one.toolprof", "two.toolprof") == {}


def test_putting_a_cache_in_front_is_one_reason(work, monkeypatch):
    need("ccache")
    monkeypatch.setenv("CCACHE_DIR", str(work / "cache"))
    monkeypatch.setenv("CCACHE_TEMPDIR", str(work / "scratch"))
    found = changes(build("one", "CC=gcc"), build("two", "CC=ccache gcc"))
    assert found["a.o"]["flags_added"] == found["b.o"]["flags_added"]
    assert "-E" in found["a.o"]["flags_added"]


def test_fail_over():
    record("true", trace="small.toolprof")
    large = build("large")
    done = toolprof("diff", "small.toolprof", large, "--fail-over", "10%", "-o", "diff.html", status=3)
    assert done.stderr == "toolprof: CPU time grew by more than 10%\n"
    assert "added" in done.stdout
    assert Path("diff.html").exists()
    toolprof("diff", large, "small.toolprof", "--fail-over", "10")
    assert "No step changed" in toolprof("diff", large, large, "--fail-over", "0").stdout


@pytest.mark.parametrize("percent", ["", "ten", "-5", "nan", "1,5"])
def test_a_bad_limit_is_wrong_usage(percent):
    assert "percentage" in toolprof("diff", "a", "b", f"--fail-over={percent}", status=2).stderr
