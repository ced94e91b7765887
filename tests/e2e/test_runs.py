"""Runs of each workload: the result's contract, the timings, and what a wrong answer does."""

import csv
import json
import os
import pty
import statistics

import pytest

ALL_TIMINGS = "cpu,cpu-serial,gpu,gpu-plain,gpu-pinned,gpu-resident,gpu-first"
SMALL = {
    "matmul": ["--sizes", "60x70x50"],
    "add": ["--sizes", "30x70"],
    "fft": ["--sizes", 61, "--batch", 3],
    "svm-train": ["--sizes", 120],
    "svm-predict": ["--sizes", 90, "--train-size", 120],
    "svm-tune": ["--sizes", 40, "--log2c", "-1,3,2", "--log2g", "-3,-1,2", "-v", 3],
}


def statuses(case):
    return {name: timing["status"] for name, timing in case["timings"].items()}


def assert_every_timing_passes(program, workload, *more):
    run = program.results(workload, *SMALL[workload], "--timings", ALL_TIMINGS, *more)
    assert run["complete"] and run["machine"]["gpu"]
    for case in run["cases"]:
        assert statuses(case) == dict.fromkeys(ALL_TIMINGS.split(","), "ok")
        timings = case["timings"]
        for name, timing in timings.items():
            assert timing["seconds"] == statistics.median(timing["samples"])
            assert timing["error"] <= timing["tolerance"]
            assert timing.get("gflops", timing.get("gbytes_per_second")) > 0
            if name != "cpu":
                baseline = timing.get("cpu_seconds", {}).get("value", timings["cpu"]["seconds"])
                assert timing["speedup"]["value"] == baseline / timing["seconds"]
        phases = ["allocate", "plan", "upload", "compute", "download", "free"]
        assert list(timings["gpu-plain"]["phases"]) == phases
        assert timings["gpu-resident"]["device_seconds"] > 0
        assert timings["cpu-serial"]["threads"] == 1


@pytest.mark.parametrize("workload", SMALL)
def test_every_timing_on_the_standin(standin, workload):
    assert_every_timing_passes(standin, workload)


@pytest.mark.parametrize("workload", SMALL)
def test_every_timing_on_the_card(card, workload):
    assert_every_timing_passes(card, workload, "--precision", "f64", "--repeats", 1)


@pytest.mark.parametrize("workload", SMALL)
@pytest.mark.parametrize("fault", ["wrong", "nan", "unwritten"])
def test_a_bad_output_gets_no_speedup(standin, workload, fault):
    run = standin.results(workload, *SMALL[workload], code=3, env={"STANDIN_FAULT": fault})
    refused = (workload, fault) == ("svm-tune", "nan")  # the search itself predicts from the NaN
    for name, timing in run["cases"][0]["timings"].items():
        assert timing["status"] == ("ok" if name == "cpu" else "failed" if refused else "wrong")
        assert "speedup" not in timing
        assert name == "cpu" or timing["reason"]


def test_a_card_in_exclusive_mode_serves_first_calls_and_rounds(standin):
    words = ["add", "--sizes", 8, "--timings", "gpu,gpu-first", "--rounds", 2, "--repeats", 1]
    run = standin.results(*words, env={"STANDIN_ONLY": "lock"})
    assert statuses(run["cases"][0]) == {"gpu": "ok", "gpu-first": "ok"}
    with open(standin.folder / "lock", "w") as lock:
        os.lockf(lock.fileno(), os.F_LOCK, 0)
        refused = standin(*words, "--require-gpu", env={"STANDIN_ONLY": "lock"}, code=3)
    assert "reserved by another process" in refused.stderr


def test_reduced_precision_passes_only_when_asked_for(standin):
    words = ["matmul", "--sizes", 64, "--precision", "f32,tf32", "--timings", "gpu,gpu-first"]
    run = standin.results(*words, code=3, env={"STANDIN_FAULT": "tf32"})
    found = {case["id"]: set(statuses(case).values()) for case in run["cases"]}
    assert found == {"matmul/f32/64": {"wrong"}, "matmul/tf32/64": {"ok"}}


def test_split32_has_the_check_of_f32_and_says_what_ran(standin):
    words = ["matmul", "--precision", "split32", "--timings", "gpu", "--sizes"]
    run = standin.results(*words, "32,64")
    thin, split = (case["timings"]["gpu"]["solver"] for case in run["cases"])
    assert split == "split32" and thin.startswith("f32: ") and "too thin" in thin
    assert "ran as plain f32" in " ".join(standin(*words, 32).stdout.split())
    run = standin.results(*words, 64, code=3, env={"STANDIN_FAULT": "tf32"})
    assert set(statuses(run["cases"][0]).values()) == {"wrong"}


def test_data_that_does_not_fit_the_card_is_skipped(standin):
    run = standin.results("add", "--sizes", 20, env={"STANDIN_FAULT": "full"})
    expected = {"cpu": "ok", "gpu": "ok", "gpu-plain": "skipped", "gpu-resident": "skipped"}
    assert statuses(run["cases"][0]) == expected


def test_without_a_gpu_the_cpu_is_timed_and_the_reason_given_once(gpubench):
    done = gpubench("matmul", "--sizes", "20,30", "--max-time", 0.01, "--output", "r.json")
    assert (done.stdout + done.stderr).count("no-plugin.so") == 1
    run = json.loads((gpubench.folder / "r.json").read_text())
    assert run["complete"] and run["machine"]["gpu"] is None
    gpu = run["cases"][0]["timings"]["gpu"]
    assert (gpu["status"], gpu["seconds"]) == ("unavailable", None)
    assert "no-plugin.so" in gpubench("matmul", "--sizes", 20, "--require-gpu", code=3).stderr


def test_ids_name_what_is_not_default(gpubench):
    def ids(*words):
        return [case["id"] for case in gpubench.results(*words, "--timings", "gpu")["cases"]]

    assert ids("fft", "--sizes", "4x8,32", "--batch", 1) == ["fft/f32/32"]
    assert ids("fft", "--sizes", 8, "--batch", 2, "--precision", "F64") == ["fft/f64/8/batch=2"]
    assert ids(
        "svm", "--sizes", 30, "--test-sizes", 9, "--train-size", 20, "-g", 2, "-c", "1e2"
    ) == [
        "svm-train/f32/30/gamma=2",
        "svm-predict/f32/9/gamma=2/train-size=20",
    ]
    for name in ["one/x.txt", "two/x.txt", "two/y.txt"]:
        (gpubench.folder / name).parent.mkdir(exist_ok=True)
        (gpubench.folder / name).write_text("1\n2\n")
    found = ids("fft", "--input", "one/x.txt", "--input", "two/x.txt", "--input", "two/y.txt")
    assert found == [f"fft/f32/2/input={name}" for name in ["one/x.txt", "two/x.txt", "y.txt"]]


def test_the_checksum_follows_the_seed(gpubench):
    runs = [gpubench.results("add", "--sizes", 9, "--seed", seed) for seed in (5, 5, 2**64 - 1)]
    first, again, other = (run["cases"][0] for run in runs)
    assert first["checksum"] == again["checksum"] != other["checksum"]
    assert other["seed"] == str(2**64 - 1)


def test_the_machine_is_recorded(gpubench):
    machine = gpubench.results("add", "--sizes", 9, "--name", "it's mine")["machine"]
    for name in ["cpu", "openblas", "openblas_kernel", "fftw", "build_flags", "commit"]:
        assert machine[name]
    assert machine["command"].startswith("gpubench add --sizes 9 --name 'it'\\''s mine'")


def test_threads_are_tried_within_the_affinity(gpubench):
    def cpu(*words, **options):
        return gpubench.results("add", "--sizes", 99, *words, **options)["cases"][0]["timings"][
            "cpu"
        ]

    one_core = {min(os.sched_getaffinity(0))}
    assert cpu(preexec_fn=lambda: os.sched_setaffinity(0, one_core))["threads"] == 1
    fixed = cpu("--threads", 2, "--repeats", 7)
    assert (fixed["threads"], len(fixed["samples"])) == (2, 7)
    assert fixed["low"] <= fixed["seconds"] <= fixed["high"]
    # Which of the two leaders wins depends on the clock; test_thread_choice.c fixes that.
    run = gpubench.results("add", "--sizes", 99)
    best = run["cases"][0]["timings"]["cpu"]
    trials = {int(count): time for count, time in best.get("thread_trials", {"1": 0}).items()}
    assert (min(trials), max(trials)) == (1, run["machine"]["usable_cores"])
    assert max(trials) <= len(os.sched_getaffinity(0))
    assert best["threads"] in sorted(trials, key=trials.get)[:2]


def test_csv_and_json_agree(standin):
    standin("add", "--sizes", "8,9", "--repeats", 3, "--output", "r.csv", "--output", "r.json")
    cases = json.loads((standin.folder / "r.json").read_text())["cases"]
    rows = list(csv.DictReader((standin.folder / "r.csv").read_text().splitlines()))
    assert [float(row["speedup"]) for row in rows] == [
        case["timings"]["gpu"]["speedup"]["value"] for case in cases
    ]


def test_rounds_keep_each_process_median(standin):
    run = standin.results("add", "--sizes", "8,9", "--rounds", 3, "--repeats", 2)
    assert run["complete"]
    for timing in run["cases"][1]["timings"].values():
        assert (len(timing["rounds"]), len(timing["samples"])) == (3, 6)
        assert timing["low"] <= min(timing["rounds"]) <= max(timing["rounds"]) <= timing["high"]
        assert timing["seconds"] == statistics.median(timing["rounds"])


def test_min_speedup(standin, gpubench):
    words = ["add", "--sizes", 8, "--timings", "gpu", "--repeats", 3, "--min-speedup"]
    standin(*words, 1e-9)
    assert "below --min-speedup" in standin(*words, 1e9, code=1).stderr
    standin(*words, 1e9, code=3, env={"STANDIN_FAULT": "wrong"})
    gpubench(*words, 1e-9, code=3)


def test_progress_shows_on_a_terminal_only(gpubench):
    words = ["add", "--sizes", 8, "--repeats", 1, "--max-time", 0.01]
    ours, theirs = pty.openpty()
    gpubench(*words, stderr=theirs)
    assert "[1/1] add/f32/8: " in os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "[1/1]" not in gpubench(*words).stderr


def test_crossover_tells_when_the_gpu_never_wins(standin):
    words = ["crossover", "add", "--range", "4:40", "--threads", 1]
    run = standin.results(*words, env={"STANDIN_DELAY": 0.005})
    assert [(found["timing"], found["outcome"]) for found in run["crossovers"]] == [
        ("gpu", "never"),
        ("gpu-resident", "never"),
    ]
    assert [case["size"] for case in run["cases"]] == ["4", "8", "16", "32", "40"]


def test_crossover_without_a_gpu_gives_no_answer(gpubench):
    run = gpubench.results("crossover", "add")
    assert {found["outcome"] for found in run["crossovers"]} == {"unknown"}
