"""Google Benchmark's JSON from a real program, and NVBench's as its JSON printer lays it out."""

import json
import subprocess

import pytest
from made_up import save, verdicts

# Manual times, so that no test depends on the clock.
PROGRAM = """
#include <benchmark/benchmark.h>
#include <cstdlib>
static void work(benchmark::State &state) {
    double factor = std::atof(std::getenv("FACTOR"));
    if (factor == 0 && state.range(0) == 2)
        state.SkipWithError("no \\"disk\\", NaN");
    for (auto _ : state)
        state.SetIterationTime(1e-3 * state.range(0) * (state.range(0) == 2 ? factor : 1));
    state.counters["zero"] = 0; // whose coefficient of variation is a bare NaN
    state.SetComplexityN(state.range(0));
}
BENCHMARK(work)->Arg(1)->Arg(4)->UseManualTime()->Iterations(2)->Unit(benchmark::kSecond)->Complexity();
BENCHMARK(work)->Name("two")->Arg(2)->UseManualTime()->Iterations(2)->Unit(benchmark::kMicrosecond);
BENCHMARK(work)->Arg(1)->UseManualTime()->Iterations(2);
BENCHMARK_MAIN();
"""
ONE, FOUR, TWO = (f"{n}/iterations:2/manual_time" for n in ("work/1", "work/4", "two/2"))
REPEATED = "--benchmark_repetitions=3"


@pytest.fixture(scope="module")
def gbench(tmp_path_factory):
    program = tmp_path_factory.mktemp("gbench") / "bench"
    words = ["c++", "-xc++", "-", "-o", program, "-lbenchmark", "-pthread"]
    subprocess.run(words, input=PROGRAM, text=True, check=True)
    return lambda factor, flags="": f"FACTOR={factor} '{program}' --benchmark_format=json {flags}"


def store(program, name, command):
    return save(program, name, subprocess.check_output(command, shell=True, text=True))


def read(program, name):
    found = json.loads(program("report", name, "--format", "json").stdout)
    return {each["id"]: each["timings"] for each in found["cases"]}, found


@pytest.mark.parametrize(
    ("flags", "samples"),
    [("", 1), (REPEATED, 3), (f"{REPEATED} --benchmark_report_aggregates_only=true", 0)],
)
def test_repetitions_aggregates_and_units_give_the_same_times(gpubench, gbench, flags, samples):
    cases, found = read(gpubench, store(gpubench, "old.json", gbench(1, flags)))
    times = {name: timings["wall"]["seconds"] for name, timings in cases.items()}
    assert times == pytest.approx({ONE: 1e-3, FOUR: 4e-3, TWO: 2e-3, f"{ONE} #2": 1e-3})
    assert len(cases[ONE]["wall"]["samples"]) == samples and found["machine"]["date"].endswith("Z")
    store(gpubench, "new.json", gbench(1.3, flags))
    done = gpubench("compare", "old.json", "new.json", "--format", "json", code=1)
    assert [n for n, verdict in verdicts(done).items() if verdict != "same"] == [f"{TWO}:wall"]


def test_a_real_program_is_gated_and_marked_unchecked(gpubench, gbench):
    def gate(factor, code):
        words = ["--base", gbench(1), "--new", gbench(factor, REPEATED), "--pairs", 2]
        return gpubench("gate", *words, "--output", "gate.md", "--format", "json", code=code)

    assert verdicts(gate(1.1, 1))[f"{TWO}:wall"] == "regressed"
    assert "unchecked" in (gpubench.folder / "gate.md").read_text()
    rows = json.loads(gate(0, 3).stdout)["verdicts"]
    assert [row["reason"] for row in rows if row["verdict"] == "failed"] == ['no "disk", NaN']


def test_a_history_and_a_report_of_a_real_program(gpubench, gbench):
    for n in range(8):
        command = gbench(1 if n < 4 else 2, f"--benchmark_context=revision=r{n}")
        store(gpubench, f"{n}.json", command)
    found = json.loads(gpubench("history", ".", "--format", "json").stdout)
    assert [(each["revision"], each["id"]) for each in found["changes"]] == [("r4", TWO)]
    assert "unchecked" in json.dumps(found["notes"])
    assert "unchecked" in gpubench("report", "0.json", "--format", "md").stdout


def test_rows_that_only_other_versions_write(gpubench):
    row = {"name": "a", "real_time": 0, "time_unit": "ms"}
    rows = [{**row, "skipped": True, "skip_message": "no card"}, {**row, "name": "b"}]
    content = {"context": {"date": "2026-03-01T01:00:00+02:00"}, "benchmarks": rows}
    cases, found = read(gpubench, save(gpubench, "a.json", content))
    assert [each["wall"]["status"] for each in cases.values()] == ["skipped"] * 2
    assert cases["a"]["wall"]["reason"] == "no card"
    assert found["machine"]["date"] == "2026-02-28T23:00:00Z"
    for damage in {"time_unit": "days"}, {"real_time": "1.5"}, {"real_time": None}:
        rows[1] = {**row, "name": "b", **damage}
        assert "entry 2" in gpubench("report", save(gpubench, "a.json", content), code=2).stderr


def test_a_file_of_nvbench_without_its_benchmarks_is_refused(gpubench):
    content = nvbench(1e-3, "no")
    del content["benchmarks"]
    assert "benchmarks" in gpubench("report", save(gpubench, "a.json", content), code=2).stderr


def nvbench(seconds, skip_reason, major=1):
    figures = {"cold/sample_size": 400, "cold/time/gpu/mean": seconds, "batch/time/gpu/mean": 1e-5}
    figures["cold/time/gpu/stdev/relative"] = 0.1
    summaries = [
        {"tag": f"nv/{tag}", "data": [{"name": "value", "type": "float64", "value": str(value)}]}
        for tag, value in figures.items()
    ]
    states = [
        {"name": "Device=0 N=2^6", "summaries": summaries, "is_skipped": False},
        {
            "name": "Device=0 N=2^7",
            "summaries": None,
            "is_skipped": True,
            "skip_reason": skip_reason,
        },
    ]
    version = {"json": {"major": major}, "nvbench": {"string": "0.1.0"}}
    return {
        "meta": {"argv": ["bench", "--json", "stdout"], "version": version},
        "devices": [{"id": 0, "name": "Some GPU"}],
        "benchmarks": [{"name": "copy", "states": states}],
    }


def test_nvbench(gpubench):
    cases, found = read(gpubench, save(gpubench, "old.json", nvbench(2e-5, "too large")))
    cold = cases["copy/Device=0 N=2^6"]["gpu-cold"]
    assert [cold["seconds"], cold["high"]] == pytest.approx([2e-5, 2e-5 * 1.0099], rel=1e-4)
    assert cases["copy/Device=0 N=2^7"]["gpu-batch"]["status"] == "skipped"
    assert found["machine"]["gpu"] == "Some GPU"
    for content, code in [
        (nvbench(2e-5, "too large"), 0),
        (nvbench(3e-5, "too large"), 1),
        (nvbench(2e-5, "too large", major=2), 2),
        (nvbench(2e-5, "Unexpected error: bad_alloc"), 3),
    ]:
        gpubench("compare", "old.json", save(gpubench, "new.json", content), code=code)
