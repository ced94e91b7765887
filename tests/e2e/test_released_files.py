"""What version 0.1.0 wrote opens whole. h100.json is three cases of its run, with fewer samples."""

import json
from pathlib import Path

import pytest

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
