"""Help, and what is refused before any work."""

import re
import resource

import pytest

REFUSED = [
    (["matmul", "--sizes", "0"], "positive"),
    (["matmul", "--sizes", "-5"], "'-5'"),
    (["matmul", "--sizes", "abc"], "'abc'"),
    (["matmul", "--sizes", "500,,800"], "empty"),
    (["matmul", "--sizes", "9" * 30], "too large"),
    (["matmul", "--sizes"], "needs a value"),
    (["matmul", "--size", "5"], "did you mean --sizes"),
    (["matmul", "500"], "unexpected argument"),
    (["matmul", "--timings", "cpu,tpu"], "gpu-resident"),
    (["matmul", "--threads", "0"], "at least 1"),
    (["matmul", "--max-time", "nan"], "finite"),
    (["matmul", "--seed", "-1"], "whole number"),
    (["matmul", "--format", "xls"], "json"),
    (["matmul", "--batch", "2"], "unknown option"),
    (["matmul", "--sizes", "5", "--input", "a"], "exclude"),
    (["fft", "--precision", "tf32"], "does not run in tf32"),
    (["matmull"], "did you mean 'matmul'"),
    (["gen"], "workload"),
    (["gen", "sort"], "svm-train"),
    (["crossover", "add", "--range", "9:3"], "range"),
    (["run"], "suite file"),
    (["paper", "extra"], "unexpected argument"),
    ([], "Usage"),
]


@pytest.mark.parametrize("words, cause", REFUSED, ids=[" ".join(words) for words, _ in REFUSED])
def test_bad_usage_names_the_cause_and_a_hint(gpubench, words, cause):
    done = gpubench(*words, code=2)
    assert cause in done.stderr and "--help" in done.stderr
    assert not done.stdout and not list(gpubench.folder.iterdir())


@pytest.mark.parametrize(
    ("words", "needed"),
    [
        (["matmul", "--sizes", "8,2000000"], "43.7 TiB of memory"),
        (["matmul", "--sizes", 2**32], "192 EiB of memory"),
        (["add", "--sizes", f"{2**53}x{2**53}"], "8.444e+14 EiB of memory"),
        (["fft", "--sizes", 2**40, "--batch", 10**12], "EiB of memory"),
        (["svm-train", "--sizes", 10**12], "PiB of memory"),
        (["svm-predict", "--train-size", 2**64 - 1], "EiB of memory"),
        (["gen", "matmul", "--sizes", 2000000], "TiB of disk"),
    ],
    ids=str,
)
def test_what_cannot_fit_is_refused_with_both_amounts(gpubench, words, needed):
    done = gpubench(*words, "--data", "data", code=2)
    assert needed in done.stderr
    assert re.search(r"needs \S+ [TPE]iB of (memory|disk).* \S+ [MGT]iB is available", done.stderr)
    assert not list(gpubench.folder.iterdir())


def test_an_address_space_limit_counts(gpubench):
    if b"__asan_init" in gpubench.path.read_bytes():
        pytest.skip("ASan needs a vast address space")

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))

    done = gpubench("add", "--sizes", 30000, code=2, preexec_fn=limit, env={"OMP_NUM_THREADS": 1})
    assert "GiB of memory" in done.stderr


def test_a_pipe_cannot_serve_twice(gpubench):
    for more in (["--precision", "f32,f64"], ["--rounds", 2]):
        assert "only once" in gpubench("fft", "--input", "-", *more, input="1\n", code=2).stderr


def test_every_command_has_help_with_an_example(gpubench):
    overview = gpubench("--help").stdout
    names = re.findall(r"^  ([a-z][a-z-]+)  ", overview, re.MULTILINE)
    assert {"matmul", "svm-predict", "paper", "doctor", "gate", "train"} <= set(names)
    for name in names:
        text = gpubench(name, "--help").stdout
        assert f"gpubench {name}" in text.split("Example:")[1]
        assert text == gpubench("help", name).stdout


def test_version_names_the_libraries(gpubench):
    text = gpubench("--version").stdout
    assert all(name in text for name in ["gpubench 0.", "OpenBLAS", "fftw-3", "cJSON"])


def test_generated_data_goes_to_the_checkout_or_the_cache(gpubench):
    def first_path():
        return gpubench("gen", "add", "--sizes", 2, env={"GPUBENCH_DATA": None}).stdout.split()[0]

    assert first_path().startswith(str(gpubench.folder / "cache/gpubench/data"))
    (gpubench.folder / "src/include").mkdir(parents=True)
    (gpubench.folder / "src/include/gpubench.h").touch()
    assert first_path().startswith(str(gpubench.folder / "data"))
