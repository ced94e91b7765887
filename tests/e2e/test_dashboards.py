import json
from xml.etree import ElementTree

import pytest
from made_up import case, not_ok, run, save, timing

ODD = 'fft/f32/8/input=<a & "b">\x01\uffff.txt'
RUN = run(
    case(cpu=0.002, gpu=timing(0.001, speedup={"value": 2, "low": 1.9, "high": 2.1})),
    case(ODD, cpu=timing(0.5, low=None, high=None), gpu=not_ok("wrong", "1 < 2")),
    case("add/f32/9", cpu=not_ok("failed"), gpu=not_ok("unavailable")),
    usable_cores=2,
)
NAMES = ["matmul/f32/500/cpu", "matmul/f32/500/gpu", f"{ODD}/cpu"]


def report(program, style, *runs):
    files = [save(program, f"{i}.json", each) for i, each in enumerate(runs)]
    return program("report", *files, "--format", style).stdout


def test_gbench(gpubench):
    found = json.loads(report(gpubench, "gbench", RUN))
    assert found["context"]["caches"] == [] and found["context"]["num_cpus"] == 2
    assert [row["name"] for row in found["benchmarks"]] == NAMES
    row = found["benchmarks"][0]
    assert row["real_time"] == row["cpu_time"] == pytest.approx(2e6)
    assert (row["time_unit"], row["run_type"]) == ("ns", "iteration")
    assert repr((row["iterations"], row["threads"])) == "(1, 1)"


def test_bencher(gpubench):
    found = json.loads(report(gpubench, "bencher", RUN))
    assert list(found) == NAMES
    bounds = {"value": 1e6, "lower_value": 0.995e6, "upper_value": 1.005e6}
    assert found[NAMES[1]] == {"latency": pytest.approx(bounds)}
    assert found[NAMES[2]] == {"latency": {"value": 5e8}}


def test_github(gpubench):
    assert json.loads(report(gpubench, "github", RUN)) == [
        {"name": NAMES[0], "unit": "ms", "value": 2, "range": "± 0.01"},
        {"name": NAMES[1], "unit": "ms", "value": 1, "range": "± 0.005", "extra": "speedup 2"},
        {"name": NAMES[2], "unit": "ms", "value": 500},
    ]


def test_only_cases_that_two_files_share_are_named_by_file(gpubench):
    files = run(case(cpu=1.0)), run(case(cpu=2.0), case("fft/f32/8", cpu=1.0))
    assert list(json.loads(report(gpubench, "bencher", *files))) == [
        "0.json:matmul/f32/500/cpu",
        "1.json:matmul/f32/500/cpu",
        "fft/f32/8/cpu",
    ]


def test_junit(gpubench):
    root = ElementTree.fromstring(report(gpubench, "junit", {**RUN, "complete": False}))
    counts = {"tests": "7", "failures": "1", "errors": "2", "skipped": "1"}
    for element in (root, root.find("testsuite")):
        assert {name: element.get(name) for name in counts} == counts
    tests = root.findall("testsuite/testcase")
    assert [[child.tag for child in test] for test in tests] == [
        [], [], [], ["failure"], ["error"], ["skipped"], ["error"],
    ]  # fmt: skip
    assert float(tests[0].get("time")) == 0.002
    assert '<a & "b">' in tests[3].get("classname") and tests[3][0].get("message") == "1 < 2"
