"""The svm-train and svm-predict benchmarks."""

import numpy as np
import pytest
from svm_support import clouds, figure, libsvm, objectives, write_sparse


def timings(results):
    """Those of the first case that ran, all of which must have passed."""
    found = results["cases"][0]["timings"]
    assert {timing["status"] for timing in found.values()} <= {"ok", "unavailable"}
    return [timing for timing in found.values() if timing["status"] == "ok"]


@pytest.fixture(params=["standin", "card"])
def both_sides(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(("distribution", "precision"), [("paper", "f32"), ("rings", "f64")])
def test_generated_data_gives_libsvms_answers(both_sides, tmp_path, distribution, precision):
    common = ["--distribution", distribution, "--precision", precision, "--repeats", 1]
    trained = timings(both_sides.results("svm-train", "--sizes", 600, *common))
    predicted = timings(
        both_sides.results("svm-predict", "--sizes", 2000, "--train-size", 600, *common)
    )
    assert len(trained) == len(predicted) == 4

    (training,) = (tmp_path / "data").glob("*train*.libsvm")
    (test,) = (tmp_path / "data").glob("*test*.libsvm")
    theirs = libsvm("svm-train", "-c", 100, "-g", 0.5, training, tmp_path / "model")
    for timing in trained:
        quality = timing["quality"]
        assert quality["objective"] == pytest.approx(objectives(theirs)[0], 1e-4)
        assert quality["support_vectors"] == pytest.approx(figure(theirs, "Total nSV"), 0.02)
        assert 0 <= quality["kkt_gap"] <= 0.001
        assert timing["solver"]
    for name, path in ("accuracy", test), ("training_accuracy", training):
        output = libsvm("svm-predict", path, tmp_path / "model", tmp_path / "out")
        for timing in trained + predicted:
            assert timing["quality"][name] == pytest.approx(figure(output, "Accuracy") / 100, 0.003)


@pytest.mark.parametrize(("task", "flag"), [("classify", 0), ("regress", 3)])
def test_own_data_with_four_classes_or_as_regression(both_sides, tmp_path, task, flag):
    training = write_sparse(tmp_path / "training", *clouds(300, 5, classes=4))
    test = write_sparse(tmp_path / "test", *clouds(500, 6, classes=4, seed=1))
    flags = ["-c", 3, "-g", 0.2, "-e", 1e-4, "-m", 8]
    theirs = libsvm("svm-train", "-s", flag, *flags, training, tmp_path / "model")
    scored = libsvm("svm-predict", test, tmp_path / "model", tmp_path / "out")
    if task == "classify":
        name, expected = "accuracy", figure(scored, "Accuracy") / 100
    else:
        name, expected = "mean_squared_error", figure(scored, "Mean squared error")

    words = ["--task", task, *flags, "--input", training, "--input", test, "--repeats", 1]
    for workload, size in ("svm-predict", "500"), ("svm-train", "300"):
        results = both_sides.results(workload, *words)
        assert results["cases"][0]["size"] == size
        for timing in timings(results):
            assert timing["quality"][name] == pytest.approx(expected, 0.005)
    for timing in timings(results):
        assert timing["quality"]["objective"] == pytest.approx(sum(objectives(theirs)), 1e-4)
        assert timing["quality"]["kkt_gap"] <= 1e-4


@pytest.mark.parametrize(("kernel", "number"), [("linear", 0), ("polynomial", 1), ("sigmoid", 3)])
def test_other_kernels(gpubench, tmp_path, kernel, number):
    data = write_sparse(tmp_path / "own", *clouds(200, 5, classes=3))
    shared = ["-c", 1, "-g", 0.02]
    theirs = libsvm("svm-train", *shared, "-t", number, "-d", 2, "-r", 0.2, data, tmp_path / "m")
    words = [*shared, "--kernel", kernel, "--degree", 2, "--coef0", 0.2, "--input", data]
    assert timings(gpubench.results("svm-predict", *words, "--repeats", 1))
    for timing in timings(gpubench.results("svm-train", *words, "--repeats", 1)):
        assert timing["quality"]["objective"] == pytest.approx(sum(objectives(theirs)), 1e-4)


@pytest.mark.parametrize(("classes", "gamma"), [(2, 0.5), (3, 900)])
def test_sparse_rows_keep_the_checksum_of_dense_ones(both_sides, tmp_path, classes, gamma):
    labels, values = clouds(200, 4, classes)
    rows = np.zeros((200, 700))
    for k in range(4):
        rows[np.arange(200), 699 - 9 * k - np.arange(200) % 7] = values[:, k].round(2) + 0.001
    rows[5] = 0
    sparse = write_sparse(tmp_path / "sparse", labels, rows)
    theirs = libsvm("svm-train", "-c", 100, "-g", gamma, sparse, tmp_path / "model")
    for workload in "svm-predict", "svm-train":
        results = both_sides.results(workload, "--input", sparse, "-g", gamma, "--repeats", 1)
        assert len(timings(results)) == 4
    for timing in timings(results):
        assert timing["quality"]["objective"] == pytest.approx(sum(objectives(theirs)), 1e-4)
    # Taken from the same rows held dense.
    (tmp_path / "fixed").write_text("1 3:0.5 5000:1\n-1\n-1 4097:2\n")
    fixed = both_sides.results("svm-train", "--input", "fixed", "--repeats", 1)
    assert fixed["cases"][0]["checksum"] == "e1f880b6bcfbd4d8"


@pytest.mark.parametrize("workload", ["svm-train", "svm-predict"])
def test_one_table_has_no_held_out_accuracy(gpubench, tmp_path, workload):
    labels, rows = clouds(200, 2)
    lines = [
        f"{a * 1e4};{'yes' if y else 'no'};{b}\n" for y, (a, b) in zip(labels, rows, strict=True)
    ]
    (tmp_path / "table.csv").write_text("depth;failed;angle\n" + "".join(lines))
    words = [workload, "--input", "table.csv", "--label", "failed", "-c", 1, "--repeats", 1]
    assert "--scale" in gpubench(*words).stderr
    (timing,) = timings(gpubench.results(*words, "--scale"))
    assert "accuracy" not in timing["quality"]
    assert 0.7 < timing["quality"]["training_accuracy"] < 0.97


def test_the_solver_is_the_cpus_choice_and_not_part_of_the_checksum(standin):
    def case(workload, *words):
        small = ["--sizes", 100, "--distribution", "rings", "--repeats", 1]
        return standin.results(workload, *small, *words)["cases"][0]

    usual, smo = case("svm-train"), case("svm-train", "--solver", "smo")
    assert smo["timings"]["cpu"]["solver"] != usual["timings"]["cpu"]["solver"]
    assert smo["timings"]["gpu"]["solver"] == usual["timings"]["gpu"]["solver"]
    assert smo["id"] != usual["id"]
    variants = [[], ["-c", 1], ["--seed", 9]]
    sums = [case("svm-predict", "--train-size", 200, *words)["checksum"] for words in variants]
    assert sums[0] == sums[1] != sums[2]


def test_a_solver_that_stops_short_gets_no_time(gpubench):
    words = ["--sizes", 100, "--distribution", "rings", "-e", 1e-300]
    timing = gpubench.results("svm-train", *words, code=3)["cases"][0]["timings"]["cpu"]
    assert timing["status"] == "failed"
    assert "gap" in timing["reason"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("svm-train --sizes 1", "2 or more"),
        ("svm-predict --sizes 10x10", "one number"),
        ("svm-train --sizes 10 -c 0", "cost"),
        ("svm-train --sizes 10 --label 1", "--input"),
        ("svm-train --input same", "one class"),
        ("svm-train --input own --distribution rings", "generated"),
        ("svm-predict --input own --train-size 5", "generated"),
    ],
)
def test_refusals(gpubench, tmp_path, words, cause):
    write_sparse(tmp_path / "own", *clouds(10, 2))
    write_sparse(tmp_path / "same", np.ones(3), np.eye(3))
    assert cause in gpubench(*words.split(), code=2).stderr
