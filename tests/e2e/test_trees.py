"""Random process trees, grown for real, against what each process says of itself."""
import os

import pytest

from harness import FIXTURES, named, record, run, summary


@pytest.fixture(scope="module")
def grow(tmp_path_factory):
    program = tmp_path_factory.mktemp("trees") / "grow"
    run("cc", "-o", program, FIXTURES / "trees" / "grow.c")
    return program


@pytest.mark.parametrize("seed", range(25))
def test_the_trace_matches_the_truth(seed, grow):
    processes = record(grow, str(seed), "n", status=None)
    nodes = {row["argv"][2]: row for row in named(processes, "grow")}
    truth = [line.split() for line in open("truth")]
    assert sorted(row["argv"][2] for row in named(processes, "grow")) == sorted(line[0] for line in truth)

    for name, pid, ending, code in truth:
        row = nodes[name]
        status = {"exited": (int(code), None), "killed": (None, 9), "exec": (None, None)}[ending]
        assert (row["pid"], row["exit_code"], row["signal"], row["observed"]) == (int(pid), *status, True)
        assert row["user_ns"] + row["sys_ns"] > 0
        assert os.path.abspath(name) in row["writes"] or ending == "killed"
        if name != "n":
            parent = processes[row["parent"]]
            parent = processes[parent["parent"]] if parent["name"] == "sh" else parent
            assert parent is nodes[name[:-1]]
            assert parent["start_ns"] <= row["start_ns"] <= parent["end_ns"]
    killed = sum(line[2] == "killed" for line in truth)
    assert summary()["gaps"] == dict(unobserved=0, unfinished=0, lost_events=killed, damaged_logs=0)
