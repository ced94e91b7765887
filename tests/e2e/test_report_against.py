"""report --against: one machine's CPU times against a stored run's GPU times."""

import csv
import io
import json
from pathlib import Path

import pytest
from made_up import case, not_ok, run, save, timing

STORED = Path(__file__).resolve().parents[2] / "results" / "h100" / "results.json"


@pytest.fixture
def against(gpubench):
    """Three cases join. The others differ in their input, their id, or lack a time."""
    ids = ["fft/f64/1", "fft/f64/2", "fft/f64/4", "fft/f64/8", "fft/f64/16"]
    mine = [
        case(name, "same", cpu=4**row, gpu=not_ok("unavailable")) for row, name in enumerate(ids)
    ]
    gpu = timing(2, speedup={"value": 99, "low": 98, "high": 100})
    theirs = [case(name, "same", cpu=198, gpu=gpu, gpu_resident=0.5) for name in ids]
    theirs[3]["checksum"] = "another"
    mine[4]["timings"]["cpu"] = not_ok("wrong")
    mine.append(case("fft/f64/32", "same", cpu=1))
    words = [save(gpubench, "mine.json", run(*mine, gpu=None)), "--against"]
    words.append(save(gpubench, "theirs.json", run(*theirs, gpu="Big card")))
    return lambda *more, **options: gpubench("report", *words, *more, **options)


def test_the_table_is_labelled_and_gives_the_crossover(against):
    text = " ".join(against().stdout.split())
    for words in [
        "Projection: FFT, double precision, against Big card",
        "0.500× ±0.8% 2.00× ±0.8%",
        "The projected crossover lies between 1 and 2.",
        "Not projected: 3 of 6 cases",
        "The stored run has fft/f64/1, fft/f64/2,",
        "depend on the other host's transfers",
        "32 to 64 times slower",
    ]:
        assert words in text
    assert "99.0×" not in text


def test_a_projection_enters_no_speedup_field(against):
    text = against("--format", "json").stdout
    assert '"speedup"' not in text
    assert [each["projected"]["value"] for each in json.loads(text)["projections"]] == [0.5, 2, 8]
    assert all("32 to 64" in each["note"] for each in json.loads(text)["projections"])
    rows = list(csv.DictReader(io.StringIO(against("--format", "csv").stdout)))
    assert [row["projected_speedup"] for row in rows] == ["0.5", "2", "8", "", "", ""]
    assert not any(row["speedup"] or row["gpu_seconds"] for row in rows)
    assert "no place for a projection" in against("--output", "a.gbench.json", code=2).stderr
    assert "would replace" in against("--output", "theirs.json", code=2).stderr


def test_a_run_without_a_gpu_points_to_the_stored_runs(gpubench):
    size = next(c for c in json.loads(STORED.read_text())["cases"] if c["workload"] == "fft")[
        "size"
    ]
    done = gpubench(
        "fft", "--sizes", size, "--repeats", 1, "--plan-time", 0.01, "--output", "a.json"
    )
    assert done.stderr.endswith("gain: gpubench report a.json --against h100\n")
    assert "against NVIDIA H100" in gpubench("report", "a.json", "--against", STORED.parent).stdout
    assert "neither a file" in gpubench("report", "a.json", "--against", "h1", code=2).stderr
    assert "same id and input" in gpubench("report", "a.json", "--against", "a.json", code=2).stderr


def test_other_sizes_are_told_the_stored_ones(gpubench):
    done = gpubench("cg", "--sizes", 2, "--repeats", 1)
    assert done.stderr.endswith("mine.json, and then: gpubench report mine.json --against h100\n")
    done = gpubench("matmul", "--sizes", 3, "--repeats", 1, "--output", "my run.json")
    assert done.stderr.endswith("gpubench report 'my run.json' --against h100\n")
    refusal = gpubench("report", "my run.json", "--against", STORED, code=2).stderr
    assert "has matmul/f32/500, matmul/f32/800, matmul/f32/1000," in refusal
