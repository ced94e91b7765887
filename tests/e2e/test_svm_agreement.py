"""Each side against the installed LIBSVM: objectives, predictions and each other's model files."""

import os

import numpy as np
import pytest
from svm_support import Side, clouds, dataset, figure, libsvm, objectives, write_sparse

slow = pytest.mark.skipif(
    not os.environ.get("GPUBENCH_SLOW_TESTS"),
    reason="svm-train needs minutes; GPUBENCH_SLOW_TESTS=1 runs it",
)


def libsvm_predict(data, model, folder):
    libsvm("svm-predict", data, model, folder / "predicted")
    return np.loadtxt(folder / "predicted", ndmin=1)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """LIBSVM's objectives, model and predictions, computed once for all sides."""
    known = {}

    def compute(flags, training, test):
        key = (flags, training.read_bytes())
        if key not in known:
            folder = tmp_path_factory.mktemp("libsvm")
            output = libsvm("svm-train", "-m", 1000, *flags.split(), training, folder / "model")
            predictions = libsvm_predict(test, folder / "model", folder)
            known[key] = objectives(output), folder / "model", predictions
        return known[key]

    return compute


def ties(data, model, folder):
    """The rows whose class LIBSVM leaves open: moving rho by the tolerance changes it."""
    lines = model.read_text().splitlines(keepends=True)
    place = [line.split()[0] for line in lines].index("rho")
    rho = np.array(lines[place].split()[1:], float)
    outcomes = []
    for shift in -0.001, 0.001:
        lines[place] = f"rho {' '.join(map(str, rho + shift))}\n"
        (folder / "moved").write_text("".join(lines))
        outcomes.append(libsvm_predict(data, folder / "moved", folder))
    return outcomes[0] != outcomes[1]


def compare(side, reference, flags, training, test):
    their_objectives, their_model, theirs = reference(flags, training, test)
    output = side.train(*flags.split(), training, "model")
    # Both print six decimals.
    assert objectives(output) == pytest.approx(their_objectives, rel=1e-4, abs=1e-6)

    ours = side.predict(test, "model")
    if "-s 3" in flags:
        truth = np.array([float(line.split()[0]) for line in test.read_text().splitlines()])
        assert np.mean((ours - truth) ** 2) == pytest.approx(np.mean((theirs - truth) ** 2), 0.005)
    elif np.mean(ours == theirs) < 0.998:
        # In a set of a few hundred rows one is already too many, unless it is a tie.
        assert np.sum(ours != theirs) == 1
        assert ties(test, their_model, side.folder)[ours != theirs].all()

    # With one model there is no solver's tolerance between the two programs.
    assert side.predict(test, their_model) == pytest.approx(theirs, abs=1e-6)
    assert libsvm_predict(test, side.folder / "model", side.folder) == pytest.approx(ours, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "test", "flags"),
    [
        ("heart_scale", "heart_scale", ""),
        ("heart_scale", "heart_scale", "-c 100 -g 0.5"),
        ("heart_scale", "heart_scale", "-c 2 -w1 5 -w-1 0.5"),
        ("breast-cancer", "breast-cancer", ""),
        ("breast-cancer", "breast-cancer", "-c 100 -g 1e-9"),
        ("svmguide1", "svmguide1.t", "-c 10 -g 0.001"),
        ("vehicle.scale", "vehicle.scale", ""),
        ("vehicle.scale", "vehicle.scale", "-c 100 -g 0.5 -w2 3"),
        ("housing_scale", "housing_scale", "-s 3"),
        ("housing_scale", "housing_scale", "-s 3 -c 100 -g 0.5 -p 1"),
        ("heart_scale", "heart_scale", "-t 0 -c 10"),
        ("heart_scale", "heart_scale", "-t 3"),
        ("vehicle.scale", "vehicle.scale", "-t 1 -r 1 -c 10"),
        ("housing_scale", "housing_scale", "-t 0 -s 3"),
        pytest.param("a9a", "a9a.t", "-t 0", marks=slow),
        pytest.param("svmguide1", "svmguide1.t", "", marks=slow),
        pytest.param("a9a", "a9a.t", "", marks=slow),
        pytest.param("a9a", "a9a.t", "-c 100 -g 0.5", marks=slow),
    ],
)
def test_public_data(side, reference, name, test, flags):
    compare(side, reference, flags, dataset(name), dataset(test))


@pytest.mark.parametrize("flags", ["", "-c 100 -g 0.5", "-t 1"])
def test_the_start_of_a9a(side, reference, flags):
    for name in "a9a", "a9a.t":
        lines = dataset(name).read_text().splitlines(keepends=True)
        (side.folder / name).write_text("".join(lines[:2000]))
    compare(side, reference, flags, side.folder / "a9a", side.folder / "a9a.t")


def test_an_indefinite_kernel_ends_at_libsvms_local_optimum(gpubench, reference):
    data = dataset("housing_scale")
    compare(Side(gpubench, ["--cpu"], []), reference, "-s 3 -t 3 -c 100", data, data)


def unchanged(labels, rows):
    return labels, rows


def with_opposite_twins(labels, rows):
    return np.concatenate([labels, 1 - labels[::3]]), np.concatenate([rows, rows[::3]])


def one_in_a_hundred(labels, rows):
    kept = (labels == 0) | (np.arange(len(labels)) % 100 == 1)
    return labels[kept], rows[kept]


def wave(labels, rows):
    return np.sin(2 * rows[:, 0]) + labels, rows


HARD_INPUTS = {
    "unscaled": (300, 6, lambda y, x: (y, x * 10.0 ** np.arange(6)), "-c 10 -g 1e-9"),
    "offset": (300, 6, lambda y, x: (y, x + 1e4), "-c 10"),
    "opposite-twins": (300, 5, with_opposite_twins, "-c 100"),
    "tiny-c": (300, 5, unchanged, "-c 0.001"),
    "huge-c": (200, 5, unchanged, "-c 1e5"),
    "tiny-gamma": (300, 5, unchanged, "-c 100 -g 1e-4"),
    "huge-gamma": (300, 5, unchanged, "-c 100 -g 1e4"),
    "rare-class": (2000, 5, one_in_a_hundred, "-c 10"),
    "rare-class-weighted": (2000, 5, one_in_a_hundred, "-w1 100"),
    "two-rows": (2, 3, unchanged, "-c 10"),
    "one-feature": (301, 1, unchanged, "-c 10"),
    "wide": (41, 2049, unchanged, "-c 10"),
    "off-tile": (1025, 33, unchanged, "-c 10"),
    "linear-offset": (200, 4, lambda y, x: (y, x + 10), "-t 0"),
    "polynomial-twins": (200, 5, with_opposite_twins, "-t 1 -d 4 -r 1"),
    "regression-huge-c": (100, 5, wave, "-s 3 -c 1e5"),
    "regression-offset": (257, 3, lambda y, x: wave(y + 1e4, x - 1e3), "-s 3 -c 10"),
}


@pytest.mark.parametrize("name", HARD_INPUTS)
def test_hard_inputs(side, reference, name):
    rows, features, change, flags = HARD_INPUTS[name]
    training = change(*clouds(rows, features))
    test = change(*clouds(1000 if features < 100 else rows, features, seed=1))
    # svm-train keeps only 8 digits of a feature in its model, which matters beside an offset.
    sets = {"training": training, "test": test}
    paths = [write_sparse(side.folder / file, *sets[file], digits=8) for file in sets]
    compare(side, reference, flags, *paths)


@pytest.mark.parametrize(
    ("name", "flags", "score"),
    [
        ("heart_scale", "-v 5", "Accuracy"),
        ("vehicle.scale", "-v 3 -c 10", "Accuracy"),
        ("housing_scale", "-v 4 -s 3", "Mean squared error"),
        ("housing_scale", "-v 4 -s 3", "correlation coefficient"),
    ],
)
def test_cross_validation_draws_libsvms_folds(side, name, flags, score):
    words = ["-q", *flags.split(), dataset(name)]
    expected = figure(libsvm("svm-train", *words), score)
    assert figure(side.train(*words), score) == pytest.approx(expected, rel=2e-3)
    assert not list(side.folder.glob("*.model"))


def test_the_model_repeats_bit_for_bit(side):
    data = write_sparse(side.folder / "data.txt", *clouds(1500, 12, classes=3))
    for model in "first", "second":
        side.train("-c", 10, data, model)
    assert (side.folder / "first").read_bytes() == (side.folder / "second").read_bytes()


def test_a_solver_that_stops_short_exits_3_with_its_gap(side):
    data = write_sparse(side.folder / "data.txt", *clouds(100, 4))
    done = side.program("train", *side.device, *side.solver, "-e", 1e-300, "-c", 100, data, code=3)
    assert "stopped short: its KKT gap is" in done.stderr
    assert "optimization finished" not in done.stdout
    assert len(side.predict(data, "data.txt.model")) == 100
