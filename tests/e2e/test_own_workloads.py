"""A user's own workload: every timing, its check, its faults, and the commands that take it."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT

ALL_TIMINGS = ["cpu", "cpu-serial", "gpu", "gpu-plain", "gpu-pinned", "gpu-resident", "gpu-first"]
EVERY = ["--timings", ",".join(ALL_TIMINGS)]
ONCE = ["--repeats", 2, "--threads", 1]
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="no CUDA toolkit")


@pytest.fixture(scope="module")
def doubling(tmp_path_factory):
    """Built as by the user's own Make."""
    built = tmp_path_factory.mktemp("built") / "libdoubling.so"
    source = ROOT / "tests/workloads/doubling.c"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{BUILD}/include", source, "-o", built], check=True
    )
    return built


def entrants(case, timing):
    return case["timings"][timing]["implementations"]


def assert_all_pass(run):
    for case in run["cases"]:
        assert list(case["timings"]) == ALL_TIMINGS
        for name, timing in case["timings"].items():
            assert {each["status"] for each in entrants(case, name).values()} == {"ok"}
            assert timing["seconds"] == min(e["seconds"] for e in entrants(case, name).values())
            assert name == "cpu" or timing["speedup"]["value"] > 0
        for name in ["cpu", "gpu-resident"]:
            timing = case["timings"][name]
            if timing["seconds"] < 10e-6:
                assert "peak_share" not in timing
            else:
                assert timing["peak_share"] > 0 and timing["limited_by"] == "memory"


def test_every_timing_with_in_place_integers_an_option_and_a_metric(standin, doubling):
    words = ["--shift", 3, doubling, *EVERY, "--precision", "f64", "--sizes", "4x5,400x500"]
    run = standin.results("run", *words)
    assert_all_pass(run)
    case, large = run["cases"]
    assert all("peak_share" in large["timings"][name] for name in ["cpu", "gpu-resident"])
    assert case["id"] == "doubling/f64/4x5/shift=3"
    x = float(next((standin.folder / "data").glob("matrix-x-4x5-*")).read_text().split()[0])
    assert case["timings"]["gpu"]["quality"] == {"first": 2 * x + 3}
    assert "first" in run["workloads"]["doubling"]["metrics"]
    reference, right = entrants(case, "cpu")["reference"], entrants(case, "cpu")["right"]
    assert reference["reference"] and reference["error"] is None
    assert (right["error"], right["tolerance"]) == (0, 1e-6)


def test_each_fault_costs_only_its_own_implementation(standin, doubling):
    words = ["run", doubling, "--timings", "cpu,gpu-resident", "--time-limit", 2, *ONCE]
    run = standin.results(*words, code=3, env={"PLANT": 1})
    expected = {
        "wrong": ("wrong", "y[7] (row 1, column 2) is 42, where the reference 'reference' has "),
        "miscounted": ("wrong", "tally[1] is "),
        "unwritten": ("wrong", "(as if unwritten)"),
        "overrun": ("failed", "past the end of 'y'"),
        "crashing": ("failed", "crashed: Illegal instruction"),
        "exiting": ("failed", "exit code 0"),
        "hanging": ("failed", "--time-limit"),
        "refusing": ("failed", "4 is not to my taste"),
    }
    for timing in ["cpu", "gpu-resident"]:
        found = entrants(run["cases"][0], timing)
        assert found["right"]["status"] == run["cases"][0]["timings"][timing]["status"] == "ok"
        for name, (status, cause) in expected.items():
            assert (found[name]["status"], found[name]["seconds"]) == (status, None)
            assert cause in found[name]["reason"]
    assert "changed an input" in entrants(run["cases"][0], "cpu")["scribbling"]["reason"]


def test_a_crash_in_loading_or_in_the_reference_costs_only_its_case(gpubench, doubling):
    cases = gpubench.results("run", doubling, "--sizes", "13,14,3", *ONCE, code=3)["cases"]
    assert [case["timings"]["cpu"]["status"] for case in cases] == ["failed", "failed", "ok"]
    assert "could not be checked" in entrants(cases[1], "cpu")["right"]["reason"]
    assert "crashed" in gpubench("run", doubling, "--sizes", 15, code=3).stderr


def test_implementations_narrow_a_side_and_cold_caches_name_the_case(standin, doubling):
    words = ["run", doubling, "--timings", "cpu,gpu", *ONCE, "--implementations"]
    case = standin.results(*words, "Reference", "--cache", "cold", "--rounds", 2)["cases"][0]
    assert case["id"] == "doubling/f32/4x5/cache=cold"
    assert (list(entrants(case, "cpu")), list(entrants(case, "gpu"))) == (["reference"], ["right"])
    assert len(entrants(case, "gpu")["right"]["rounds"]) == 2
    assert "not one of reference, right" in standin(*words, "rihgt", code=2).stderr


def test_the_users_files_settle_the_size(gpubench, doubling):
    (gpubench.folder / "x.csv").write_text("a;b;c\n1,5;2;3\n4;5;6\n")
    (gpubench.folder / "tally.txt").write_text("3 -4\n")
    (gpubench.folder / "halves.txt").write_text("3\n0.5\n")
    words = ["run", doubling, *ONCE, "--input", "x.csv", "--input"]
    case = gpubench.results(*words, "tally.txt")["cases"][0]
    assert case["id"] == "doubling/f32/2x3/input=x.csv,tally.txt"
    assert case["timings"]["cpu"]["quality"] == {"first": 3}
    assert "row 2, column 1: 0.5 is not a whole" in gpubench(*words, "halves.txt", code=2).stderr
    (gpubench.folder / "three.txt").write_text("1\n2\n3\n")
    assert "no size was found" in gpubench(*words, "three.txt", code=2).stderr
    assert "'x' is 5 x 5" in gpubench(*words, "tally.txt", "--sizes", 5, code=2).stderr
    assert "--input 2 times" in gpubench(*words[:-1], code=2).stderr


def test_gen_crossover_and_help_take_a_file(standin, doubling):
    paths = standin("gen", doubling, "--sizes", 3).stdout.splitlines()
    values = [(standin.folder / path).read_text().split() for path in paths]
    assert len(values[0]) == 9 and all(-5 <= int(value) < 5 for value in values[1])
    run = standin.results("crossover", "--shift", 1, doubling, "--range", "2:3", *ONCE)
    assert run["crossovers"][0]["workload"] == "doubling" and "shift=1" in run["cases"][0]["id"]
    assert "--shift" in standin("run", doubling, "--help").stdout


def test_a_suite_builds_its_files_and_resume_notices_other_code(gpubench):
    folder = gpubench.folder / "suite"
    (folder / "headers").mkdir(parents=True)
    shutil.copy(ROOT / "tests/workloads/doubling.c", folder)
    (folder / "headers/factor.h").write_text("#define FACTOR 0\n")
    own = {"workload": "doubling.c", "flags": ["-O0", "-include headers/factor.h"], "sizes": 2}
    suite = {"options": {"shift": 1, "batch": 2}, "runs": [own, {"workload": "add", "sizes": 2}]}
    (folder / "s.json").write_text(json.dumps(suite))
    words = ["run", "suite/s.json", *ONCE, "--shift", 5, "--output", "r.json", "--resume"]
    first, again = gpubench.results(*words)["cases"], gpubench.results(*words)["cases"]
    assert first == again and [case["id"] for case in first] == [
        "doubling/f32/2/shift=5",
        "add/f32/2",
    ]
    assert first[0]["timings"]["cpu"]["quality"] == {"first": 5}
    (folder / "headers/factor.h").write_text("#define FACTOR 1\n")
    edited = {case["workload"]: case for case in gpubench.results(*words)["cases"]}
    assert edited["add"] == first[1]
    assert edited["doubling"]["timings"]["cpu"]["quality"] != {"first": 5}


@needs_nvcc
def test_the_cuda_example_gives_its_cpu_column_from_any_path(gpubench):
    folder = gpubench.folder / 'it\'s "a" $(touch x) `b`'
    folder.mkdir()
    gpubench("new", folder / "my stencil.cu")
    assert len((folder / "my stencil.cu").read_text().splitlines()) <= 70
    case = gpubench.results("run", folder / "my stencil.cu", "--sizes", 9, *ONCE)["cases"][0]
    assert case["id"] == "my stencil/f32/9" and not (gpubench.folder / "x").exists()
    assert [case["timings"][name]["status"] for name in ["cpu", "gpu"]] == ["ok", "unavailable"]


@pytest.mark.parametrize("name, sizes", [("stencil", "1,2,301"), ("particles", "1,70001")])
def test_the_examples_on_the_card(card, name, sizes):
    source = ROOT / f"bench/examples/{name}.cu"
    assert_all_pass(card.results("run", source, "--sizes", sizes, *EVERY, *ONCE))


def test_faults_on_the_card(card):
    words = ["run", ROOT / "tests/workloads/faults.cu", "--time-limit", 4, "--repeats", 3]
    case = card.results(*words, code=3)["cases"][0]
    causes = {
        "wrong": "y[7] is 42",
        "overrun": "past the end of 'y'",
        "wild": "CUDA error 7",
        "unlaunched": "launch",
        "endless": "--time-limit",
    }
    for timing in ["gpu", "gpu-plain", "gpu-resident"]:
        found = entrants(case, timing)
        assert found["before"]["status"] == found["after"]["status"] == "ok"
        assert found["elsewhere"]["seconds"] > 0.0019 < found["elsewhere"].get("device_seconds", 1)
        for name, cause in causes.items():
            assert found[name]["seconds"] is None and cause in found[name]["reason"]
