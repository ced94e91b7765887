"""What version 0.1.0 wrote opens whole. h100.json is three cases of its run, with fewer samples."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, sanitizer_flags

RELEASED = Path(__file__).resolve().parents[1] / "fixtures" / "0.1.0"


@pytest.mark.parametrize("name", ["results", "h100"])
def test_a_result_file_is_kept_whole_and_gives_the_same_csv(gpubench, name):
    path = RELEASED / f"{name}.json"
    gpubench("report", path, "--output", "a.json", "--output", "a.csv")
    assert json.loads((gpubench.folder / "a.json").read_text()) == json.loads(path.read_text())
    assert (gpubench.folder / "a.csv").read_text() == (RELEASED / f"{name}.csv").read_text()


def test_its_workloads_keep_their_titles_and_metrics(gpubench):
    text = " ".join(gpubench("report", RELEASED / "h100.json").stdout.split())
    for words in ["Table 3. SVM training", "points", "Accuracy, held out", "The GPU's model"]:
        assert words in text
    assert "Solver SVs Objective KKT gap" in text and "Unchecked" not in text


def test_its_suite_gives_the_same_cases(gpubench):
    def cases(run):
        return [(each["id"], each["checksum"], list(each["timings"])) for each in run["cases"]]

    then = json.loads((RELEASED / "results.json").read_text())
    assert cases(gpubench.results("run", RELEASED / "suite.json", "--repeats", 1)) == cases(then)


@pytest.mark.parametrize("data", ["rocks.csv", "values.libsvm"])
def test_its_models_predict_the_same(gpubench, data):
    path = RELEASED / data
    gpubench("predict", path, path.with_suffix(".model"), "now")
    then = path.with_suffix(".predicted").read_text().split()
    now = (gpubench.folder / "now").read_text().split()
    assert now == then or list(map(float, now)) == pytest.approx(list(map(float, then)), abs=1e-6)


def test_its_c_program_builds_and_prints_the_same(tmp_path):
    flags = [*sanitizer_flags(), f"-I{BUILD}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    build = ["cc", "-std=c11", "-Werror", RELEASED / "program.c", *flags, "-lgpubench"]
    subprocess.run(build, cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out", text=True)
    # One coefficient's optimum is -0.56498, on the edge of what is printed. Within the solver's
    # tolerance it rounds either way: svm-train stops at -0.56604.
    assert printed.replace("-0.57", "-0.56", 1) == (RELEASED / "program.txt").read_text()
