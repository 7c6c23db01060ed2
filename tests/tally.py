"""Counts the cases of the last `meson test` in each build folder, and gives the verdict."""
import argparse
import json
import os
import re
import sys
from collections import Counter
from pathlib import Path

CASE = re.compile(r"^(not )?ok\b(?: \d+)?(?: -)? *(.*)$", re.MULTILINE)


def cases_of_program(program):
    """(outcome, name) of each case. A program that crashed, hung or leaked adds a failure."""
    cases = []
    for failed, name in CASE.findall(program.get("stdout", "")):
        skipped = re.search(r"#\s*skip", name, re.IGNORECASE)
        cases.append(("failed" if failed else "skipped" if skipped else "passed", name))
    if program["result"] not in ("OK", "SKIP") or program["returncode"]:
        if all(outcome != "failed" for outcome, _ in cases):
            cases.append(("failed", f"{program['result']}, status {program['returncode']}"))
    return cases or [("skipped", "no cases")]


def cases_of_build(folder):
    log = Path(folder, "meson-logs", "testlog.json")
    programs = [json.loads(line) for line in log.open()] if log.exists() else []
    all_ended_well = all(program["result"] in ("OK", "SKIP") for program in programs)
    if not programs or (all_ended_well and log.with_name("unsuccessful").exists()):
        yield "failed", f"{folder}: meson did not get through the tests"
    for program in programs:
        for outcome, name in cases_of_program(program):
            yield outcome, f"{folder}: {program['name'].removeprefix('toolprof:')}: {name}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="name the cases that passed too")
    parser.add_argument("folders", nargs="+")
    options = parser.parse_args()

    counts = Counter()
    for folder in options.folders:
        for outcome, name in cases_of_build(folder):
            if outcome == "skipped" and os.environ.get("CI"):
                outcome, name = "failed", f"{name} (nothing may be skipped in CI)"
            counts[outcome] += 1
            if outcome != "passed" or options.list:
                print(f"{outcome:7} {name}")
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
