"""LIBSVM's other kernels, its probabilities, and its own scripts, against LIBSVM itself."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import BUILD
from svm_support import clouds, figure, libsvm, objectives, write_sparse


def write_sets(folder, classes, wide=False, offset=0.0):
    for name, seed in ("train", 0), ("test", 1):
        labels, rows = clouds(240, 5, classes, seed)
        rows = rows + offset
        if wide:
            spread = np.zeros((240, 900))
            spread[:, ::200] = rows
            spread[np.arange(240), 1 + np.arange(240) % 150] = 0.5
            rows = spread
        write_sparse(folder / name, labels, rows, digits=7)


def predictions(side, *flags):
    """Each program's, with the other's model."""
    folder = side.folder
    libsvm("svm-predict", *flags, folder / "test", folder / "ours", folder / "by-them")
    side.program("predict", *side.device, *flags, "test", "theirs", "by-us")
    return [(folder / name).read_text().splitlines() for name in ("by-us", "by-them")]


@pytest.mark.parametrize(
    ("flags", "classes", "shape"),
    [
        ("-t 0 -h 0", 2, {}),
        ("-t 0 -c 0.1 -b 0", 3, {"offset": 3}),
        ("-t 0 -s 3", 4, {"wide": True}),
        ("-t 1 -h 1", 3, {}),
        ("-t 1 -d 5 -r 1 -g 0.1", 2, {}),
        ("-t 1 -d 2 -r 2 -g 0.3 -s 3", 4, {"wide": True}),
        ("-t 3 -g 0.02 -r -1", 3, {}),
        ("-t 3 -g 0.02 -r -0.5 -c 3", 2, {"wide": True}),
    ],
)
def test_kernels_agree(side, tmp_path, flags, classes, shape):
    write_sets(tmp_path, classes, **shape)
    words = ["-e", 1e-5, *flags.split()]
    theirs = libsvm("svm-train", *words, tmp_path / "train", tmp_path / "theirs")
    ours = side.train(*words, "train", "ours")
    assert objectives(ours) == pytest.approx(objectives(theirs), 1e-4)
    by_us, by_them = np.array(predictions(side), float)
    assert by_us == pytest.approx(by_them, abs=2e-3)


@pytest.mark.parametrize(("flags", "classes"), [("-c 3", 2), ("-t 0", 4), ("-w1 4", 70)])
def test_probabilities_agree(side, tmp_path, flags, classes):
    write_sets(tmp_path, classes)
    words = ["-b", 1, "-e", 1e-6, "-q", *flags.split()]
    libsvm("svm-train", *words, tmp_path / "train", tmp_path / "theirs")
    side.train(*words, "train", "ours")
    by_us, by_them = predictions(side, "-b", 1)
    assert by_us[0] == by_them[0]
    ours, theirs = np.loadtxt(by_us[1:]), np.loadtxt(by_them[1:])
    assert ours[:, 1:] == pytest.approx(theirs[:, 1:], abs=0.001)
    assert np.mean(ours[:, 0] == theirs[:, 0]) > 0.99


@pytest.mark.parametrize(("flags", "classes"), [("-v 3 -c 0.02", 3), ("-v 4 -t 0 -w1 3", 2)])
def test_cross_validation_scores_the_likeliest_class(side, tmp_path, flags, classes):
    write_sets(tmp_path, classes)
    words = ["-q", "-e", 1e-6, *flags.split(), tmp_path / "train"]
    ours = side.train("-b", 1, *words)
    assert ours == libsvm("svm-train", "-b", 1, *words)
    assert ours != side.train(*words)


def test_probabilities_of_a_regression_and_of_named_classes(gpubench, tmp_path):
    write_sets(tmp_path, 5)
    theirs = libsvm("svm-train", "-s", 3, "-b", 1, tmp_path / "train", tmp_path / "theirs")
    gpubench("train", "-s", 3, "-b", 1, "train", "ours")
    shown = gpubench("predict", "-b", 1, "test", "ours", "out").stdout
    sigma = figure(theirs.replace("sigma=", "sigma ="), "sigma")
    assert float(shown.split("sigma=")[1].split()[0]) == pytest.approx(sigma, 0.001)

    table = "x,state\n" + "".join(f"{i},{'will fail' if i > 9 else 'Stable'}\n" for i in range(20))
    (tmp_path / "table.csv").write_text(table)
    gpubench("train", "table.csv", "plain")
    assert "-b 1" in gpubench("predict", "-b", 1, "table.csv", "plain", "-", code=2).stderr
    gpubench("train", "-b", 1, "--scale", "table.csv", "model")
    lines = gpubench("predict", "-b", 1, "table.csv", "model", "-").stdout.splitlines()
    assert lines[0] == 'labels Stable "will fail"'
    assert lines[-1].startswith('"will fail" 0.0')


def test_a_model_with_one_label_predicts_it(gpubench, tmp_path):
    (tmp_path / "train").write_text("7 1:1\n7 2:1\n")
    libsvm("svm-train", tmp_path / "train", tmp_path / "theirs")
    assert gpubench("predict", "train", "theirs", "-").stdout == "7\n7\n"


def test_libsvms_grid_search_runs_through_a_link(gpubench, tmp_path):
    if not shutil.which("svm-grid"):
        pytest.skip("svm-grid is not installed")
    write_sets(tmp_path, 2)
    for name in "svm-train", "svm-predict":
        (tmp_path / name).symlink_to(BUILD / "gpubench")

    def run(*words):
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()[-1]

    grid = ["svm-grid", "-log2c", "-1,3,4", "-log2g", "-5,-1,4", "-gnuplot", "null", "-out", "null"]
    theirs = run(*grid, "-svmtrain", shutil.which("svm-train"), "train")
    assert run(*grid, "-svmtrain", str(tmp_path / "svm-train"), "train") == theirs
    run("./svm-train", "train", "model")
    assert run("./svm-predict", "test", "model", "out").startswith("Accuracy = ")
