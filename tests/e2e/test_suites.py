"""Suite files, and the paper as one of them."""

import json

import pytest
from conftest import ROOT

ADD = {"workload": "add", "sizes": 8}


def write_suite(program, content, name="suite.json"):
    path = program.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def test_options_apply_from_suite_to_run_to_command_line(standin):
    suite = {
        "options": {"repeats": 2, "seed": 4, "timings": ["cpu"], "batch": 2},
        "runs": [
            {"workload": "add", "sizes": [8, "9:10:1"], "repeats": 4},
            {"workload": "fft", "sizes": 16},
            {"workload": "fft", "sizes": "4x4", "timings": "gpu"},
        ],
    }
    run = standin.results("run", write_suite(standin, suite), "--seed", 9)
    found = {
        case["id"]: (case["seed"], list(case["timings"]), len(case["timings"]["cpu"]["samples"]))
        for case in run["cases"]
    }
    assert found == {
        **{f"add/f32/{size}": ("9", ["cpu"], 4) for size in (8, 9, 10)},
        "fft/f32/16/batch=2": ("9", ["cpu", "gpu"], 2),
    }


def test_inputs_are_relative_to_the_suite(gpubench):
    text = '\ufeff{"runs": [{"workload": "FFT", "input": ["x.txt"]}]}\r\n'
    path = write_suite(gpubench, text, "inner/suite.json")
    (path.parent / "x.txt").write_text("1\n2\n3\n")
    assert gpubench.results("run", path)["cases"][0]["id"] == "fft/f32/3/input=x.txt"


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "empty"),
        ('{"runs":\n[{', "line 2"),
        (json.dumps({"runs": [ADD]}) + "}", "follows the end"),
        ('{"runs": [{"workload": "add", "sizes": 1, "sizes": 2}]}', "twice"),
        ({"schema": 2, "runs": [ADD]}, "upgrade"),
        ({"cases": []}, "not a suite"),
        ({"runs": [ADD], "option": {}}, '"option"'),
        ({"runs": [ADD, 7]}, "run 2"),
        ({"runs": [{"workload": "sort"}]}, "not a workload"),
        ({"runs": [{**ADD, "size": 3}]}, "did you mean"),
        ({"runs": [{**ADD, "sizes": []}]}, "from 1 to"),
        ({"runs": [{**ADD, "seed": None}]}, '"seed"'),
        ({"runs": [{**ADD, "output": "x.json"}]}, "unknown option"),
        ({"runs": [ADD, {**ADD, "seed": 2}]}, "different settings"),
    ],
)
def test_a_bad_suite_is_refused_by_name(gpubench, content, cause):
    done = gpubench("run", write_suite(gpubench, content), code=2)
    assert "suite.json" in done.stderr and cause in done.stderr


def test_the_papers_suite_runs_and_fills_its_folder(standin):
    suite = json.loads((ROOT / "bench/suites/paper.json").read_text())
    for entry in suite["runs"]:
        entry["sizes"] = [48] if len(entry["sizes"]) == 1 else [32, 48]
    words = ["--train-size", 40, "--max-time", 0.01, "--out", "out"]
    done = standin("run", write_suite(standin, suite), *words)
    assert all(f"Table {number}" in done.stdout for number in range(1, 6))
    cases = json.loads((standin.folder / "out/results.json").read_text())["cases"]
    assert [len(case["timings"]) for case in cases] == [5, 6] * 4
    assert (standin.folder / "out/report.html").exists()


def test_paper_checks_its_folder_first(gpubench):
    (gpubench.folder / "file").touch()
    assert "file/out" in gpubench("paper", "--out", "file/out", code=2).stderr
    assert not (gpubench.folder / "data").exists()


def test_a_message_does_not_repeat_control_characters(gpubench):
    suite = write_suite(gpubench, {"runs": [{"workload": "\x1b[2Jadd"}]})
    complaint = gpubench("run", suite, code=2).stderr
    assert "?[2Jadd" in complaint and "\x1b" not in complaint
