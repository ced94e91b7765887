"""Files as other programs write them, through the real binary. The unit tests have every form."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

QUICK = ["--timings", "cpu", "--repeats", 1, "--threads", 1]
MATRIX = np.random.default_rng(1).normal(size=(6, 6)).round(4) * 100


def case_of(gpubench, *words, **options):
    (case,) = gpubench.results(*words, *QUICK, **options)["cases"]
    assert case["timings"]["cpu"]["status"] == "ok"
    return case["size"], case["checksum"]


def square(gpubench, name, **options):
    return case_of(gpubench, "matmul", "--input", name, "--input", "clean.txt", **options)


@pytest.fixture
def clean(gpubench, tmp_path):
    np.savetxt(tmp_path / "clean.txt", MATRIX)
    return square(gpubench, "clean.txt")


def as_spreadsheet(matrix):
    rows = [";".join(f"{x:.2f}".replace(".", ",") for x in row) + ";" for row in matrix]
    return "\ufeff" + "\r\n".join(["Steifigkeit;;", "a;b;c;d;e;f;", *rows, ";;;;;;"])


def test_a_spreadsheet_gives_the_same_case_and_says_what_it_skipped(gpubench, tmp_path, clean):
    (tmp_path / "sheet.csv").write_bytes(as_spreadsheet(MATRIX).encode())
    assert square(gpubench, "sheet.csv") == clean
    done = gpubench("matmul", "--input", "sheet.csv", "--input", "clean.txt", *QUICK)
    assert "sheet.csv: the data starts on line 3" in done.stderr
    np.savetxt(tmp_path / "other.txt", MATRIX + np.eye(6))
    assert square(gpubench, "other.txt") != clean


def test_standard_input_and_named_pipes(gpubench, tmp_path, clean):
    text = (tmp_path / "clean.txt").read_text()
    assert square(gpubench, "-", input=text) == clean
    with (tmp_path / "clean.txt").open() as redirected:
        assert square(gpubench, "-", stdin=redirected) == clean
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cp", "clean.txt", "pipe"], cwd=tmp_path):
        assert square(gpubench, "pipe") == clean


def test_signals_in_numpys_forms(gpubench, tmp_path):
    values = MATRIX[0] + 1j * MATRIX[1]
    np.savetxt(tmp_path / "columns.csv", MATRIX[:2].T, delimiter=",", header="re,im")
    np.savetxt(tmp_path / "complex.txt", values)
    np.savetxt(tmp_path / "real.txt", values.real)
    np.savetxt(tmp_path / "zeros.txt", values.real + 0j)
    names = "columns.csv", "complex.txt", "real.txt", "zeros.txt"
    cases = [case_of(gpubench, "fft", "--input", name) for name in names]
    assert cases[0] == cases[1] != cases[2] == cases[3]
    assert cases[0][0] == "6"


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
def test_octave_reads_generated_files_and_writes_readable_ones(gpubench, tmp_path, clean):
    gpubench("gen", "matmul", "--sizes", 7)
    (generated,) = (tmp_path / "data").glob("matrix-a-*")
    script = f"""assert(size(load('{generated}')), [7 7]); A = load('clean.txt'); B = 1;
        save -ascii -double -tabs ascii.txt A; save own.txt A; csvwrite('a.csv', A);
        save -v7 two.mat A B"""
    subprocess.run(["octave-cli", "--norc", "--eval", script], cwd=tmp_path, check=True)
    for name in "ascii.txt", "own.txt", "a.csv":
        assert square(gpubench, name) == clean
    done = gpubench("matmul", "--input", "two.mat", "--input", "clean.txt", code=2)
    if "cannot read MAT files" not in done.stderr:
        assert "several variables (A, B)" in done.stderr
        assert square(gpubench, "two.mat:A") == clean


def test_a_table_trains_the_model_that_its_libsvm_file_does(gpubench, tmp_path):
    rows = [(1 if row[0] > 0 else -1, *row[:2] / 100) for row in MATRIX]
    (tmp_path / "a.libsvm").write_text("".join(f"{y} 1:{a} 2:{b}\n" for y, a, b in rows))
    (tmp_path / "b.libsvm").write_text("".join(f"{y:+} 1:{b} 0:{a} \r\n" for y, a, b in rows))
    (tmp_path / "c.csv").write_text("a,y,b\n" + "".join(f"{a},{y},{b}\n" for y, a, b in rows))
    names = "a.libsvm", "b.libsvm", "c.csv"
    cases = {case_of(gpubench, "svm-train", "--input", name, "--label", "Y") for name in names}
    assert len(cases) == 1


@pytest.mark.parametrize(
    ("command", "content", "words"),
    [
        ("matmul", b"1 2\n\n3\n", "bad, line 3: the rows are ragged"),
        ("matmul", b"1,2.5\n,3\n", "bad, line 2: column 1: the cell is empty"),
        ("matmul", "1 2\n3 4\n".encode("utf-16"), "bad is UTF-16"),
        ("matmul", b"\x7fELF\2\1\1\0", "binary file"),
        ("matmul", b"1 2 3\n4 5 6\n", "bad"),
        ("fft", b"1\nNaN\n", "bad, line 2: column 1: 'NaN'"),
        ("fft", b"1\n1e50\n", "bad, line 2: column 1: '1e50' overflows"),
        ("svm-train", b"1 1:1\n-1 2:1 2:3\n", "bad, line 2: index 2 is repeated"),
        ("svm-train", b"1 1:1\n-1 3000000000:1\n", "line 2: index 3000000000 is above"),
    ],
)
def test_broken_files_exit_2_before_anything_is_written(
    gpubench, tmp_path, command, content, words
):
    (tmp_path / "bad").write_bytes(content)
    inputs = ["--input", "bad"] * (2 if command == "matmul" else 1)
    done = gpubench(command, *inputs, "--output", "out.json", code=2)
    assert words in done.stderr
    assert done.stdout == ""
    assert not (tmp_path / "out.json").exists()


def test_numpy_reads_what_was_generated_and_timed(gpubench, tmp_path):
    generated = case_of(gpubench, "matmul", "--sizes", 30)
    for role in "ab":
        (path,) = (tmp_path / "data").glob(f"matrix-{role}-*")
        np.savetxt(tmp_path / role, np.loadtxt(path))
    assert case_of(gpubench, "matmul", "--input", "a", "--input", "b") == generated


@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs LIBSVM's tools")
def test_libsvm_reads_generated_sets(gpubench, tmp_path):
    gpubench("gen", "svm-train", "--sizes", 50)
    (path,) = (tmp_path / "data").glob("svm-paper-train-50x*")
    subprocess.run(["svm-train", "-q", path, "model"], cwd=tmp_path, check=True)
    assert "nr_class 2" in (tmp_path / "model").read_text()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_runs_share_a_folder_and_mend_an_edited_file(gpubench, tmp_path):
    gpubench("gen", "matmul", "--sizes", 700, "--data", "alone")
    runs = [gpubench.start("gen", "matmul", "--sizes", 700) for _ in range(4)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0] * 4
    assert contents(tmp_path / "data") == contents(tmp_path / "alone")
    with next((tmp_path / "data").iterdir()).open("r+b") as file:
        file.seek(123456)
        file.write(b"\t")
    assert "was cut short or edited" in gpubench("gen", "matmul", "--sizes", 700).stderr
    assert contents(tmp_path / "data") == contents(tmp_path / "alone")


def is_writing_in(process, folder):
    try:
        targets = [str(link.readlink()) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
    except OSError:  # a descriptor was closed meanwhile
        return False
    return any(target.startswith(f"{folder}/#") for target in targets)


def test_a_killed_run_leaves_no_part_of_a_file(gpubench, tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no nameless files")
    run = gpubench.start("gen", "matmul", "--sizes", 6000)
    while run.poll() is None and not is_writing_in(run, tmp_path.resolve() / "data"):
        time.sleep(0.001)
    run.kill()
    run.communicate()
    assert run.returncode == -signal.SIGKILL
    assert all(path.stat().st_size > 6000 * 6000 * 10 for path in (tmp_path / "data").iterdir())


def test_a_write_that_fails_names_the_cause_and_leaves_nothing(gpubench, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

    done = gpubench("gen", "matmul", "--sizes", 500, preexec_fn=limit, code=3)
    assert "seed1.txt: File too large" in done.stderr
    assert contents(tmp_path / "data") == {}


def test_the_tables_options_reach_every_run(gpubench, tmp_path):
    (tmp_path / "plain.txt").write_text("0.5\n0.25\n-0.75\n1\n")
    (tmp_path / "scope.txt").write_text("1 2\n7:8:9\n0:3:0.5\n1:1:0.25\n2:4:-0.75\n3:1:1\n")
    table = {"skip": 1, "header": "yes", "separator": ":", "column": "3"}
    flags = [word for name, value in table.items() for word in (f"--{name}", value)]
    wanted = case_of(gpubench, "fft", "--input", "plain.txt")
    assert case_of(gpubench, "fft", "--input", "scope.txt", *flags) == wanted
    run = {"workload": "fft", "input": "scope.txt", **table}
    (tmp_path / "suite.json").write_text(json.dumps({"schema": 1, "runs": [run]}))
    assert case_of(gpubench, "run", "suite.json") == wanted

    (tmp_path / "rocks.csv").write_text("2024 1\nrock,class\nshale,0\ntuff,1\nshale,0\n")
    (tmp_path / "rocks.libsvm").write_text("0 1:1\n1 2:1\n0 1:1\n")
    assert case_of(
        gpubench, "svm-train", "--input", "rocks.csv", "--skip", 1, "--one-hot", "rock"
    ) == case_of(gpubench, "svm-train", "--input", "rocks.libsvm")
