"""train and predict: their options, people's tables, and model files."""

import json

import numpy as np
import pytest
from svm_support import clouds, figure, libsvm, objectives, write_sparse

NAMES = np.array(["Stable", "Failure", 'Creep, "slow"'])


@pytest.fixture
def data(tmp_path):
    return write_sparse(tmp_path / "data.txt", *clouds(120, 4))


def write_table(path, columns, header=True):
    def cell(value):
        return '"{}"'.format(value.replace('"', '""')) if isinstance(value, str) else repr(value)

    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    lines = [list(columns)] * header + [list(map(cell, row)) for row in rows]
    path.write_text("".join(",".join(line) + "\n" for line in lines))
    return path


def slopes(seed=0):
    labels, rows = clouds(150, 3, classes=3, seed=seed)
    height, angle, cohesion = (rows * [200, 8, 0.001] + [900, 35, 0.02]).T
    return {"height": height, "angle": angle, "status": NAMES[labels], "cohesion": cohesion}


def as_sparse(path, table):
    labels = [list(NAMES).index(name) for name in table["status"]]
    return write_sparse(path, labels, np.array([v for k, v in table.items() if k != "status"]).T)


def predictions(gpubench, data, *options, model="model"):
    return gpubench("predict", *options, data, model, "-").stdout.splitlines()


def test_output_and_default_name_are_libsvms(gpubench, data, tmp_path):
    (tmp_path / "inner").mkdir()
    data = data.rename(tmp_path / "inner" / "data.txt")
    done = gpubench("train", data)
    theirs = libsvm("svm-train", data, tmp_path / "theirs")
    for name in "nu", "obj", "rho", "nSV", "nBSV", "Total nSV":
        assert figure(done.stdout, name) == pytest.approx(figure(theirs, name), 0.03, 0.002)
    assert "optimization finished, #iter = " in done.stdout
    assert "No GPU: " in done.stderr
    assert "\nSV\n" in (tmp_path / "data.txt.model").read_text()
    ours = gpubench("predict", data, "theirs", "ours").stdout
    assert ours == libsvm("svm-predict", data, tmp_path / "theirs", tmp_path / "expected")
    assert (tmp_path / "ours").read_text() == (tmp_path / "expected").read_text()


def test_quiet_prints_nothing(gpubench, data):
    for words in ("train", "-q", data, "model"), ("predict", "-q", data, "model", "out"):
        done = gpubench(*words)
        assert done.stdout + done.stderr == ""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-s 1", "nu-SVC"),
        ("-s 2", "one-class"),
        ("-s 4", "nu-SVR"),
        ("-t 4", "precomputed"),
        ("-b 2", "probability"),
        ("-h 2", "-h (shrinking"),
        ("-d -1", "degree"),
        ("-r inf", "coef0"),
        ("-t 1 -d 100000 -r 2", "out of range"),
        ("-n 0.5", "-n (nu"),
        ("-x 1", "-x"),
        ("-c 0", "cost"),
        ("-c nan", "cost"),
        ("-g -1", "gamma"),
        ("-e 0", "tolerance"),
        ("-m 0", "memory"),
        ("-s 3 -p -1", "epsilon"),
        ("-v 1", "folds"),
        ("-w1 0", "-w1 needs"),
        ("-w 1", "-w needs"),
        ("-s 3 -w1 2", "regression"),
        ("--cpu --gpu", "--cpu chooses"),
        ("--solver smo --gpu", "--solver smo chooses"),
    ],
)
def test_options_are_refused_by_name(gpubench, data, tmp_path, flags, cause):
    assert cause in gpubench("train", *flags.split(), data, "model", code=2).stderr
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 1:1\n1 1:2\n", "only one class"),
        ("1 1:1\n-1 1:nan\n", "line 2"),
        ("1 1:1\n-1 1:inf\n", "line 2"),
        ("".join(f"{i}.5 1:{i}\n" for i in range(40)), "-s 3"),
    ],
)
def test_data_is_refused_with_the_cause(gpubench, tmp_path, text, cause):
    (tmp_path / "model").write_text("earlier")
    assert cause in gpubench("train", "-", "model", input=text, code=2).stderr
    assert (tmp_path / "model").read_text() == "earlier"


def test_a_side_can_be_forced(gpubench, standin, data):
    assert "GPU was asked for" in gpubench("train", "--gpu", data, code=3).stderr
    assert "Using the GPU" in standin("train", "--gpu", data, "model").stderr
    assert "Using the GPU" in standin("predict", "--gpu", data, "model", "out").stderr
    assert "Using the CPU" in standin("train", "--solver", "smo", data, "model").stderr
    assert "Using the CPU" in standin("predict", "--cpu", data, "model", "out").stderr


def test_the_side_that_should_finish_first_is_used(standin, data, tmp_path):
    for words in ("train", data, "model"), ("predict", data, "model", "out"):
        assert "the CPU should finish first" in standin(*words).stderr
    # Many rows with few support vectors, and as many with every other one a support vector.
    rows = np.random.default_rng(0).normal(size=(30000, 2))
    easy = write_sparse(tmp_path / "easy", rows[:, 0] > 0, rows + 9 * (rows > 0), digits=3)
    assert "Using the CPU" in standin("train", "--threads", 1, easy).stderr
    hard = write_sparse(tmp_path / "hard", np.arange(30000) % 2, rows, digits=3)
    old = {"STANDIN_FAULT": "old"}
    stop = standin("train", "--threads", 1, "-p", "1e9", "-s", 3, "--gpu", hard, env=old, code=3)
    assert "needs a newer card" in stop.stderr
    # A weight of 1e308 makes the bound overflow, which spares the test the training itself.
    asked = standin("train", "--threads", 1, "-c", 9, "-w1", "1e308", hard, env=old, code=2)
    assert "No GPU: the SVM needs a newer card" in asked.stderr


@pytest.mark.parametrize(("classes", "flags"), [(2, ["-c", 10]), (5, []), (9, ["-s", 3])])
def test_wide_sparse_rows_agree_with_libsvm(gpubench, tmp_path, classes, flags):
    random = np.random.default_rng(classes)
    for name in "train", "test":
        lines = []
        for label in random.integers(classes, size=300):
            words = {*random.integers(1, 2**31, 3), *(random.integers(1, 30, 6) + 5 * label)}
            pairs = (f"{word}:{random.random():.3f}" for word in sorted(words))
            lines.append([str(label), *pairs][: 1 if random.random() < 0.02 else None])
        (tmp_path / name).write_text("".join(" ".join(line) + "\n" for line in lines))
        shuffled = (" ".join([line[0], "qid:1", *line[:0:-1]]) + "\n" for line in lines)
        (tmp_path / f"{name}-shuffled").write_text("".join(shuffled))
    flags = [*flags, "-g", 0.5, "-e", 1e-5]
    theirs = libsvm("svm-train", *flags, tmp_path / "train", tmp_path / "theirs")
    ours = gpubench("train", *flags, "train-shuffled", "ours").stdout
    assert objectives(ours) == pytest.approx(objectives(theirs), 1e-5)
    libsvm("svm-predict", tmp_path / "test", tmp_path / "ours", tmp_path / "expected")
    gpubench("predict", "test-shuffled", "theirs", "out")
    expected = np.loadtxt(tmp_path / "expected")
    assert np.loadtxt(tmp_path / "out") == pytest.approx(expected, abs=1e-3)
    repeated = gpubench("train", "-", "model", input="1 9000:1 5:2 9000:3\n2 4:1\n", code=2)
    assert "line 1: index 9000 is repeated" in repeated.stderr


def test_a_huge_index_is_never_filled_with_zeros(gpubench, tmp_path):
    (tmp_path / "huge").write_text("1 1:9 200000000:1\n-1 1:1\n")
    assert "for zeros" in gpubench("train", "--scale", "huge", code=2).stderr
    gpubench("train", "--scale", "-", "model", input="1 1:9\n-1 1:1\n")
    assert gpubench("predict", "huge", "model", "-").stdout == "1\n-1\n"


def test_huge_targets_converge_until_rounding_hides_the_gap(gpubench, tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, 3))
    data = write_sparse(tmp_path / "data", 1e10 * np.sign(rows[:, 0] * rows[:, 1]), rows)
    assert figure(gpubench("train", "-s", 3, "-c", 1e10, data).stdout, "KKT gap") <= 1e-3
    short = gpubench("train", "-s", 3, "-c", 1e10, "-e", 1e-4, data, code=3)
    assert figure(short.stdout, "KKT gap") > 1e-4


def test_outputs_are_checked_first_and_inputs_kept(gpubench, data):
    before = data.read_text()
    done = gpubench("train", data, "missing/model", code=2)
    assert done.stdout == ""
    assert "missing/model" in done.stderr
    assert "would replace" in gpubench("train", data, "./data.txt", code=2).stderr
    gpubench("train", data, "model")
    for output, cause in (
        ("data.txt", "would replace"),
        ("model", "would replace"),
        ("no/out", "no/out"),
    ):
        assert cause in gpubench("predict", data, "model", output, code=2).stderr
    assert data.read_text() == before
    assert "No space" in gpubench("train", data, "/dev/full", code=3).stderr
    assert "No space" in gpubench("predict", data, "model", "/dev/full", code=3).stderr


@pytest.mark.parametrize("values", [(0.2, 0.7), (5e9, 5e9 + 1)])
def test_labels_that_are_no_ints_stay_apart(gpubench, tmp_path, values):
    labels = np.array(values)[[0, 0, 1, 1]]
    data = write_sparse(tmp_path / "data.txt", labels, [[0], [1], [5], [6]])
    done = gpubench("train", f"-w{values[1]:.2f}", 2, data, "model")
    assert "each of the 2 values is a class" in done.stderr
    assert "no effect" not in done.stderr
    done = gpubench("predict", data, "model", "-")
    assert list(map(float, done.stdout.split())) == list(labels)
    assert "(4/4)" in done.stderr


def test_auto_precision_keeps_what_float_would_lose(gpubench, tmp_path):
    labels, rows = clouds(100, 3)
    near, far = (write_sparse(tmp_path / str(shift), labels, rows + shift) for shift in (0, 1e8))
    expected = objectives(gpubench("train", near).stdout)
    assert objectives(gpubench("train", far).stdout) == pytest.approx(expected, 1e-4)
    rounded = objectives(gpubench("train", "--precision", "f32", far).stdout)
    assert rounded != pytest.approx(expected, 1e-2)


def test_a_scaled_table_with_text_labels_equals_libsvms_route(gpubench, tmp_path):
    training, test = slopes(), slopes(seed=1)
    ranges, model = tmp_path / "ranges", tmp_path / "model"
    for name, table, flag in ("training", training, "-s"), ("test", test, "-r"):
        scaled = libsvm("svm-scale", flag, ranges, as_sparse(tmp_path / name, table))
        (tmp_path / name).write_text(scaled)
    theirs = libsvm("svm-train", "-w1", 3, tmp_path / "training", tmp_path / "theirs")

    table = write_table(tmp_path / "training.csv", training)
    done = gpubench("train", "--label", "status", "--scale", "-wfailure", 3, table, model)
    assert objectives(done.stdout) == pytest.approx(objectives(theirs), 1e-4)
    assert "out of scale" not in done.stderr
    assert f"class 1 = Failure, rows = {sum(training['status'] == 'Failure')}\n" in done.stdout

    # svm-predict reads the model too, and gives the classes' numbers.
    accuracy = libsvm("svm-predict", tmp_path / "test", model, tmp_path / "numbers")
    expected = list(NAMES[np.loadtxt(tmp_path / "numbers", int)])
    assert len(set(expected)) == 3
    done = gpubench("predict", write_table(tmp_path / "test.csv", test), model, "names")
    assert (tmp_path / "names").read_text().splitlines() == expected
    assert done.stdout == accuracy

    # Other orders of rows and columns, another letter case, and no labels.
    mixed = {name: column[::-1] for name, column in reversed(test.items())}
    mixed["status"] = np.char.upper(mixed["status"])
    done = gpubench("predict", write_table(tmp_path / "mixed.csv", mixed), model, "-")
    assert done.stdout.splitlines() == expected[::-1]
    assert accuracy in done.stderr
    del test["status"]
    for header in True, False:
        done = gpubench("predict", write_table(tmp_path / "new.csv", test, header), model, "-")
        assert done.stdout.splitlines() == expected
        assert "no labels" in done.stderr


def test_tables_that_do_not_fit_the_model(gpubench, tmp_path):
    table = slopes()
    training = write_table(tmp_path / "training.csv", table)
    done = gpubench("train", "-wRock", 2, training, "model")
    assert "--scale" in done.stderr
    assert "-wRock has no effect" in done.stderr
    assert "regression needs numbers" in gpubench("train", "-s", 3, training, code=2).stderr

    table["status"][5] = "Rock"
    done = gpubench("predict", write_table(tmp_path / "other.csv", table), "model", "out")
    assert "1 of them, from row 6" in done.stderr
    del table["angle"], table["status"]
    for header, cause in (True, "'angle' is missing"), (False, "2 columns of features"):
        path = write_table(tmp_path / "narrow.csv", table, header)
        assert cause in gpubench("predict", path, "model", "out", code=2).stderr


def test_ignored_columns_carry_over_unless_they_may_have_moved(gpubench, tmp_path):
    labels, rows = clouds(80, 2)
    table = {"label": labels, "id": np.arange(80), "a": rows[:, 0], "b": rows[:, 1]}
    gpubench("train", write_sparse(tmp_path / "plain", labels, rows), "model")
    expected = predictions(gpubench, "plain")
    path = write_table(tmp_path / "table.csv", table, header=False)
    gpubench("train", "--label", 1, "--ignore", 2, path, "model")
    assert predictions(gpubench, path) == expected
    del table["label"]
    write_table(path, table, header=False)
    assert "may have moved" in gpubench("predict", path, "model", "-", code=2).stderr
    assert predictions(gpubench, path, "--ignore", 1) == expected


@pytest.mark.parametrize("features", [2, 7])
def test_rows_with_fewer_or_more_features(gpubench, tmp_path, features):
    labels, rows = clouds(100, 4)
    gpubench("train", "-s", 3, write_sparse(tmp_path / "training", labels, rows), "model")
    test = write_sparse(tmp_path / "test", *clouds(30, features))
    libsvm("svm-predict", test, tmp_path / "model", tmp_path / "expected")
    expected = np.loadtxt(tmp_path / "expected")
    assert np.array(predictions(gpubench, test), float) == pytest.approx(expected, abs=1e-9)
    test.write_text("".join(line.split(" ", 1)[1] for line in test.open()))
    assert np.array(predictions(gpubench, test), float) == pytest.approx(expected, abs=1e-9)


def test_indices_from_zero(gpubench, tmp_path):
    labels, rows = clouds(100, 4)
    files = [write_sparse(tmp_path / f"from{first}", labels, rows, first) for first in (0, 1)]
    outputs = []
    for training in files:
        gpubench("train", "-g", 0.25, training, "model")
        libsvm("svm-predict", training, tmp_path / "model", tmp_path / "theirs")
        outputs += [(tmp_path / "theirs").read_text().splitlines()]
        outputs += [predictions(gpubench, test) for test in files]
    assert all(output == outputs[0] for output in outputs)
    done = gpubench("predict", "-", "model", "out", input="1 0:1 4:1\n", code=2)
    assert "indices 0 to 4" in done.stderr


def test_a_feature_that_is_always_zero_still_counts(gpubench, tmp_path):
    table = "a,b,class\n0,0,1\n1,0,1\n5,0,2\n6,0,2\n"
    for scale in [], ["--scale"]:
        gpubench("train", *scale, "-", "model", input=table)
        assert gpubench("predict", "-", "model", "-", input="1,0\n6,0.1\n").stdout == "1\n2\n"


@pytest.mark.parametrize("flags", ["-s 1", "-s 4", "-b 1", "-s 3 -b 1", "-s 3 -p 9"])
def test_libsvms_other_rbf_models_are_read(gpubench, data, tmp_path, flags):
    libsvm("svm-train", *flags.split(), data, tmp_path / "model")
    libsvm("svm-predict", data, tmp_path / "model", tmp_path / "expected")
    ours = np.array(predictions(gpubench, data), float)
    assert ours == pytest.approx(np.loadtxt(tmp_path / "expected"), abs=1e-9)


MODEL = """svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 2
rho 0
label 1 0
nr_sv 1 1
SV
1 1:1
-1 2:1.25
"""


def with_notes(**notes):
    return "\nSV # gpubench " + json.dumps({"version": 1, "features": 2, **notes})


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r\n"), ("25\n", "25 "), ("\n", " \n\n"), ("svm_type", "\ufeffsvm_type"), (" ", "\t")],
)
def test_a_model_survives_an_editor(gpubench, tmp_path, old, new):
    (tmp_path / "model").write_text(MODEL.replace(old, new), encoding="utf-8")
    assert gpubench("predict", "-", "model", "-", input="0 1:1\n0 2:1\n").stdout == "1\n0\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("c_svc", "one_class", 1, "one_class is not supported"),
        ("rbf", "precomputed", 2, "precomputed is not supported"),
        ("rbf", "polynomial", 9, "no degree"),
        ("0.5", "-1", 3, "below 0"),
        ("0.5", "nan", 3, "gamma"),
        ("gamma 0.5\n", "", 8, "no gamma"),
        ("nr_class 2", "nr_class 1", 5, "one class"),
        ("nr_class 2", "nr_class 2000000000", 6, "rho has 1 values"),
        ("rho 0", "rho 0\nrho 1", 7, "repeated"),
        ("label 1 0", "label 1 1", 7, "repeated"),
        ("label 1 0", "label 1 0.5", 7, "whole number"),
        ("nr_sv 1 1", "nr_sv 1 2", 8, "adds up to 3"),
        ("-1 2:1.25\n", "", 10, "cut short"),
        ("25\n", "", 11, "cut short"),
        ("25\n", "25\n1 1:1\n", 12, "3 support vectors"),
        ("2:1.25", "3000000000:1", 11, "limit"),
        ("2:1.25", "2:1 2:1", 11, "repeated"),
        ("-1 2", "2", 11, "coefficient"),
        ("svm_type c_svc", "+1 1:0.5", 1, "no keyword"),
        ("\nSV", with_notes()[:-1], 9, "JSON"),
        ("\nSV", with_notes(version=3), 9, "later version"),
        ("\nSV", with_notes(features=1), 11, "outside"),
        ("\nSV", with_notes(class_names=["a"]), 7, "no name"),
        ("\nSV", with_notes(low=[0], high=[1]), 9, '"low"'),
        ("\nSV", with_notes(low=[0, 0]), 9, '"high"'),
        ("\nSV", with_notes(feature_names=["a", 3]), 9, '"feature_names"'),
    ],
)
def test_a_damaged_model_is_refused(gpubench, data, tmp_path, old, new, line, cause):
    (tmp_path / "model").write_text(MODEL.replace(old, new))
    message = gpubench("predict", data, "model", "out", code=2).stderr
    assert f"model, line {line}: " in message
    assert cause in message
    assert not (tmp_path / "out").exists()
