"""gpubench tune: its scores beside svm-train's, its outputs, and searches in parts."""

import csv
import json
import signal
from xml.etree import ElementTree

import numpy as np
import pytest
from svm_support import clouds, dataset, figure, libsvm, write_sparse
from test_schemas import validate

GRID = ["--log2c", "-1,5,3", "--log2g", "1,-5,-3"]


@pytest.fixture
def rows(tmp_path):
    return write_sparse(tmp_path / "rows", *clouds(90, 4, classes=3))


def tune(program, *words, **options):
    return json.loads(program("tune", "--format", "json", *words, **options).stdout)


def saved(program, name):
    return json.loads((program.folder / name).read_text())


@pytest.mark.parametrize("side", ["gpubench", "card"])
@pytest.mark.parametrize(
    ("name", "flags", "lists"),
    [
        ("heart_scale", ["-w1", 2, "-v", 4], []),
        ("vehicle.scale", ["-v", 2], ["-g", 0.5]),
        ("housing_scale", ["-s", 3, "-v", 3], ["-g", 0.25, "-p", "1,0.1"]),
    ],
)
def test_scores_are_those_of_svm_train(request, side, name, flags, lists):
    program, path = request.getfixturevalue(side), dataset(name)
    grid = GRID[:2] + lists if lists else GRID
    search = tune(program, *flags, *grid, *(["--gpu"] if side == "card" else []), path)
    validate("tune", search)
    assert search["complete"] and len(search["points"]) >= 3
    for point in search["points"]:
        at = ["-c", point["c"], "-g", point["gamma"], "-p", point.get("epsilon", 0.1)]
        output = libsvm("svm-train", "-q", *flags, *at, path)
        if "epsilon" in point:
            assert point["score"] == pytest.approx(figure(output, "squared error"), rel=1e-3)
        else:
            one_tie = 1.01 / len(path.read_text().splitlines())
            assert point["score"] == pytest.approx(figure(output, "Accuracy") / 100, abs=one_tie)


def test_the_default_grid_and_the_model_at_its_best_point(gpubench, rows):
    search = tune(gpubench, "-b", 1, "--scale", rows)
    assert search["axes"]["c"] == [2.0**k for k in range(-5, 16, 2)]
    assert search["axes"]["gamma"] == [2.0**k for k in range(-15, 4, 2)]
    best = search["best"]
    first = min(search["points"], key=lambda point: (-point["score"], point["c"], point["gamma"]))
    assert search["folds"] == 5 and first.items() <= best.items()
    flags = ["-c", best["c"], "-g", best["gamma"], "--precision", "f64"]
    gpubench("train", "-b", 1, "--scale", *flags, rows, "trained")
    assert (gpubench.folder / "rows.model").read_text() == (gpubench.folder / "trained").read_text()
    assert not list(gpubench.folder.glob("*.json"))


def test_a_table_with_a_rare_class(gpubench):
    lines = (
        f"{x:.4f},{'Failure' if i < 6 else 'Stable'}\n" for i, x in enumerate(np.cos(range(60)))
    )
    (gpubench.folder / "slopes.csv").write_text("angle,status\n" + "".join(lines))
    flags = ["-t", 0, "-c", "0.01,0.1", "slopes.csv"]
    assert tune(gpubench, *flags)["best"]["score"] == 0.9
    balanced = tune(gpubench, "--balanced", *flags)
    assert (balanced["metric"], balanced["best"]["score"]) == ("balanced_accuracy", 0.5)
    assert len(balanced["points"]) == 2 and balanced["best"]["edges"] == ["c"]
    assert "edge, at its smallest C" in gpubench("tune", "-q", "-wFailure", 2, *flags).stdout


def test_every_form_shows_the_same_grid(standin, rows):
    names = ["a.json", "a.csv", "a.svg", "a.html", "a.md", "a.txt"]
    rows = rows.rename(rows.with_name("<b>rows"))
    done = standin("tune", "--gpu", *GRID, *(f"--output={name}" for name in names), rows.name)
    text = {name: (standin.folder / name).read_text() for name in names}
    assert done.stdout == text["a.txt"] and "Scored 9 of 9 points" in done.stderr
    search, lines = saved(standin, "a.json"), list(csv.DictReader(text["a.csv"].splitlines()))
    drawn = [each.text for each in ElementTree.fromstring(text["a.svg"]).iter() if each.text]
    for point, line in zip(search["points"], lines, strict=True):
        assert all(float(line[name]) == point[name] for name in ("c", "gamma", "score"))
        is_best = point.items() <= search["best"].items()
        assert line["best"] == json.dumps(is_best)
        shown = f"{100 * point['score']:.2f}"
        assert shown + "*" * is_best in drawn
        assert all(shown in text[name] for name in ("a.html", "a.md", "a.txt"))
    assert "image/svg+xml" in text["a.html"] and "<b>" not in text["a.html"]


def test_a_point_that_stopped_short_is_marked(gpubench):
    write_sparse(gpubench.folder / "few", *clouds(24, 2))
    done = gpubench(
        "tune", "-c", "1e-3,1e18", "-g", 1e-9, "-e", 1e-9, "-o", "a.json", "few", code=None
    )
    assert [point["stopped_short"] for point in saved(gpubench, "a.json")["points"]] == [
        False,
        True,
    ]
    assert "stopped short of the tolerance at 1 point (!)" in done.stdout


@pytest.mark.parametrize("numbers", [range(2), range(1, 8)])
def test_shards_cover_the_grid_once_and_merge(gpubench, rows, numbers):
    for number in numbers:
        gpubench("tune", *GRID, "--shard", f"{number}/{len(numbers)}", rows)
    parts = sorted(path.name for path in gpubench.folder.glob("rows.model.grid-*.json"))
    assert sum(len(saved(gpubench, name)["points"]) for name in parts) == 9
    assert len(parts) == len(numbers) and not (gpubench.folder / "rows.model").exists()
    whole = tune(gpubench, *GRID, rows, "whole")
    assert tune(gpubench, "--merge", *parts) == whole
    assert "in none of the parts" in gpubench("tune", "--merge", *parts[1:], code=3).stderr
    assert tune(gpubench, "--merge", *parts[1:], rows) == whole
    assert (gpubench.folder / "rows.model").read_text() == (gpubench.folder / "whole").read_text()


def test_resume_scores_only_what_is_missing_and_refuses_another_search(gpubench, rows):
    words = ["--resume", "-o", "a.json"]
    search = tune(gpubench, *words, "-c", 4, "-g", 2, rows)
    search["points"][0]["score"] = 1
    kept = json.dumps(search)
    (gpubench.folder / "a.json").write_text("\ufeff" + kept)
    other = write_sparse(gpubench.folder / "other", *clouds(90, 4, classes=3, seed=1))
    for change, cause in [
        ([*GRID, "-v", 3, rows], "5 folds"),
        ([*GRID, "--scale", rows], "without --scale"),
        ([*GRID, "--balanced", rows], "accuracy"),
        ([*GRID, "-w1", 2, rows], "other options"),
        ([*GRID, other], "other data"),
        (["-c", 5, rows], "c = 4, which is not on the grid"),
    ]:
        assert cause in gpubench("tune", *words, *change, code=2).stderr
        assert (gpubench.folder / "a.json").read_text() == "\ufeff" + kept
    wider = tune(gpubench, *words, *GRID, rows)
    assert wider["complete"] and [wider["best"][name] for name in ("c", "gamma", "score")] == [
        4,
        2,
        1,
    ]


def test_an_interrupt_keeps_the_finished_points(gpubench):
    labels, values = clouds(1500, 3)
    write_sparse(gpubench.folder / "hard", labels, values)
    words = ["tune", "--threads", 1, "-g", 1, "hard"]
    with gpubench.start(*words, "-c", "1,1e7,1e8,1e9") as running:
        assert any(line.startswith("Scored 1 of 4") for line in running.stderr)
        running.send_signal(signal.SIGINT)
        output, errors = running.communicate(timeout=60)
    assert running.returncode == 130 and "Best of the 1 points" in output
    assert "--resume will go on" in errors and not (gpubench.folder / "hard.model").exists()
    assert not saved(gpubench, "hard.model.grid.json")["complete"]
    assert "still to score: 1" in gpubench(*words, "-c", "1,2", "--resume").stderr
    assert [path.name for path in gpubench.folder.glob("hard.*")] == ["hard.model"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--log2c", "1,5"], "FIRST,LAST,STEP"),
        (["--log2g", "1,5,0"], "step"),
        (["--log2c", "0,9,1e-9"], "an axis holds 256"),
        (["--log2c", "1", "-c", "2"], "not both"),
        (["-c", "1,,2"], "list of numbers"),
        (["-c", "0,1"], "C must be above 0"),
        (["-g", "-1"], "gamma must be"),
        (["-p", "0.1,0.2"], "only regression"),
        (["-s", 3, "--balanced"], "regression"),
        (["-s", 3, "--log2c", "1,200,1", "--log2g", "1,200,1", "-p", "1,2,3"], "limit is 100000"),
        (["-s", 1], "nu-SVC"),
        (["--shard", "3/2"], "I/N"),
        (["--shard", "2"], "I/N"),
        (["--merge"], "needs the parts"),
        (["--merge", "absent.json"], "absent.json"),
        (["-o", "grid.png"], ".svg"),
        (["-o", "no/grid.csv"], "no/grid.csv"),
    ],
)
def test_bad_usage_is_refused(gpubench, rows, words, cause):
    assert cause in gpubench("tune", *words, rows, code=2).stderr
    assert [path.name for path in gpubench.folder.iterdir()] == ["rows"]


def test_no_output_replaces_another_file_of_the_search(gpubench, rows):
    data = rows.rename(rows.with_name("rows.txt"))
    assert "would replace" in gpubench("tune", "-o", data, data, code=2).stderr
    assert "would replace" in gpubench("tune", data, data, code=2).stderr
    assert (
        "both the model and the grid"
        in gpubench("tune", "-o", "m.txt", data, "m.txt", code=2).stderr
    )
