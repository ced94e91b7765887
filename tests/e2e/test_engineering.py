"""Solves, sparse work, and transforms of several dimensions, as a user runs them."""

import itertools
import json

import numpy as np
import pytest

TIMINGS = ["cpu", "cpu-serial", "gpu", "gpu-plain", "gpu-pinned", "gpu-resident", "gpu-first"]
BRIEFLY = ["--repeats", 1, "--threads", 1, "--plan-time", 0]
RUNS = {
    "solve/f64/9/right-sides=2": {"workload": "solve", "sizes": 9, "right-sides": 2},
    "spmv/f64/4x3x2": {"workload": "spmv", "sizes": "4x3x2"},
    "cg/f64/3/matrix=elasticity": {"workload": "cg", "sizes": 3, "matrix": "elasticity"},
    "fft/f32/3x4x5/real=true": {"workload": "fft", "shape": "3x4x5", "real": True},
    "fft/f32/6x6/batch=2": {"workload": "fft", "shape": "6x6", "batch": 2},
}
SYMMETRIC = "%%MatrixMarket matrix coordinate real symmetric\n"


def run_all(program, timings, **options):
    suite = {"options": {"timings": timings}, "runs": list(RUNS.values())}
    (program.folder / "suite.json").write_text(json.dumps(suite))
    cases = program.results("run", "suite.json", *BRIEFLY, **options)["cases"]
    assert [case["id"] for case in cases] == list(RUNS)
    return cases


@pytest.mark.parametrize("fixture", ["standin", "card"])
def test_every_timing_runs_and_passes(request, fixture):
    cases = run_all(request.getfixturevalue(fixture), TIMINGS)
    for case, name in itertools.product(cases, TIMINGS):
        timing = case["timings"][name]
        assert timing["status"] == "ok" and timing["error"] <= timing["tolerance"], case["id"]
    solved = cases[2]["timings"]["cpu"]
    rows, entries, steps = 81, 9 * 7**3, solved["quality"]["steps"]
    assert 10 < steps <= rows
    moved = steps * (12 * entries + 4 * (rows + 1) + 11 * 8 * rows)
    assert solved["gbytes_per_second"] * solved["seconds"] == pytest.approx(moved / 1e9)


def test_a_wrong_card_gets_no_speedup(standin):
    for case in run_all(standin, ["gpu"], env={"STANDIN_FAULT": "wrong"}, code=3):
        assert case["timings"]["gpu"]["status"] == "wrong", case["id"]


def generated(program, *words):
    listed = np.loadtxt(program("gen", "cg", *words).stdout.split("\n")[0], comments="%")
    size, (rows, columns, values) = int(listed[0, 0]), listed[1:].T
    assert len(values) == listed[0, 2]
    lower = np.zeros((size, size))
    lower[rows.astype(int) - 1, columns.astype(int) - 1] = values
    return lower + np.tril(lower, -1).T


def test_poisson_is_the_sum_of_three_second_differences(gpubench):
    expected = np.zeros((1, 1))
    for side in (4, 3, 2):
        line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)
        expected = np.kron(np.eye(side), expected) + np.kron(line, np.eye(len(expected)))
    assert np.array_equal(generated(gpubench, "--sizes", "4x3x2"), expected)


def test_elasticity_resists_all_but_rigid_motions(gpubench):
    stiffness = generated(gpubench, "--sizes", "4x3x3", "--matrix", "elasticity")
    assert np.linalg.eigvalsh(stiffness)[0] > 0
    nodes = np.array([(x, y, z + 1) for z in range(3) for y in range(3) for x in range(4)])
    above_the_base = np.repeat(nodes[:, 2] > 1, 3)
    for axis in np.eye(3):
        for motion in (np.tile(axis, len(nodes)), np.cross(axis, nodes).ravel()):
            assert not (stiffness @ motion)[above_the_base].any()
    # Stretching against shearing stores (lambda + 2 mu) / mu, which is 3.5 at a ratio of 0.3.
    stretch, shear = (np.outer(nodes[:, 2], axis).ravel() for axis in ([0, 0, 1], [1, 0, 0]))
    assert stretch @ stiffness @ stretch == 3.5 * (shear @ stiffness @ shear)


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("solve", "1 2\n2 4\n", "singular"),
        ("solve", "0.1 0.2 0.3\n0.4 0.5 0.6\n0.7 0.8 0.9\n", "singular"),
        ("solve --precision f32", "1 1\n1 1.0000001\n", "singular to single precision"),
        ("solve", "1 2 3\n4 5 7\n", "must be square"),
        ("solve --method cholesky", "1 2\n2 1\n", "not positive definite"),
        ("solve --method cholesky", "4 1\n2 4\n", "not symmetric"),
        ("cg", SYMMETRIC + "2 2 2\n1 1 1\n2 1 1\n", "not positive definite: A(2, 2) is 0"),
        ("cg", SYMMETRIC.replace("symmetric", "general") + "2 2 3\n1 1 4\n2 1 1\n2 2 4\n", "symm"),
        ("spmv", "1 2\n3 4\n", "Matrix Market"),
        ("fft --real", "1 2 3\n4 5 7\n", "--shape that ends in 3"),
        ("fft --real --shape 3x3", "1 2 3\n4 5 7\n", "has 6 points"),
    ],
)
def test_an_unfit_input_is_refused_with_its_cause(gpubench, words, text, message):
    (gpubench.folder / "a.txt").write_text(text)
    done = gpubench(*words.split(), "--input", "a.txt", code=2)
    assert message in done.stderr and not done.stdout


def test_a_real_signal_may_stand_beside_its_time_axis(gpubench):
    values = [3, -1, 4, 1, -5, 9, 2, -6]
    (gpubench.folder / "alone.txt").write_text("".join(f"{value}\n" for value in values))
    rows = "".join(f"{i / 4},{value}\n" for i, value in enumerate(values))
    (gpubench.folder / "timed.csv").write_text("s,V\n" + rows)
    alone, timed = (
        gpubench.results("fft", "--real", "--input", name, *BRIEFLY)["cases"][0]
        for name in ["alone.txt", "timed.csv"]
    )
    assert timed["size"] == "8" and timed["checksum"] == alone["checksum"]


def test_an_iteration_that_does_not_converge_gets_no_speedup(standin):
    run = standin.results("cg", "--sizes", 4, "--max-steps", 3, *BRIEFLY, code=3)
    for timing in run["cases"][0]["timings"].values():
        assert timing["status"] == "failed" and "did not converge" in timing["reason"]
        assert timing.get("speedup") is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve --sizes 10000000", "of memory"),
        ("cg --sizes 1000", "at most 2147483647"),
        ("fft --shape 9000x9000x9000", "of memory"),
        ("fft --shape 8x8 --sizes 64", "exclude each other"),
    ],
)
def test_what_cannot_run_is_refused_beforehand(gpubench, words, message):
    assert message in gpubench(*words.split(), code=2).stderr
    assert not (gpubench.folder / "data").exists()


def test_a_search_keeps_a_shapes_proportions(standin):
    run = standin.results("crossover", "fft", "--shape", "2x6", "--range", "2:4", *BRIEFLY)
    assert {"2x6", "4x12"} <= {case["size"] for case in run["cases"]} <= {"2x6", "3x9", "4x12"}
