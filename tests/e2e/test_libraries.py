"""The CPU's libraries as implementations: finding them, timing them, and their failures."""

import json
import os
import resource
import shutil
from pathlib import Path
from typing import Any

import pytest
from conftest import BUILD, ROOT, Program

PLAIN = BUILD / "tests/libraries/plain_blas.so"
REAL = Path(os.environ.get("GPUBENCH_TEST_LIBRARIES", ROOT / "build/test-libraries"))
CORES = len(os.sched_getaffinity(0))
PRODUCT = ["matmul", "--sizes", 40, "--threads", 1, "--repeats", 1]
CPU = Path("/proc/cpuinfo").read_text()

Json = dict[str, Any]


def entrants(run: Json) -> Json:
    found: Json = run["cases"][0]["timings"]["cpu"]["implementations"]
    return found


def codes(run: Json) -> set[str]:
    return {warning["code"] for warning in run["warnings"]}


def as_found(gpubench: Program, library: Path) -> dict[str, Path]:
    """An environment in which `library` is the active conda environment's BLIS."""
    (gpubench.folder / "lib").mkdir()
    shutil.copy(library, gpubench.folder / "lib/libblis.so.4")
    return {"CONDA_PREFIX": gpubench.folder}


@pytest.mark.skipif(
    not (REAL / "lib/libmkl_rt.so.3").exists()
    and not (os.environ.get("GPUBENCH_REQUIRE_LIBRARIES") and os.uname().machine == "x86_64"),
    reason="'make setup test' installs MKL and BLIS",
)
def test_real_libraries_are_found_and_the_fastest_counts(gpubench: Program) -> None:
    env = {"VIRTUAL_ENV": REAL}
    run = gpubench.results(*PRODUCT, "--output", "run.json", env=env)
    times = {name: timing["seconds"] for name, timing in entrants(run).items()}
    cpu = run["cases"][0]["timings"]["cpu"]
    assert {"openblas", "mkl", "blis"} <= set(times)
    assert cpu["seconds"] == times[cpu["implementation"]] == min(times.values())
    assert run["machine"]["mkl"].startswith("MKL 20") and "faster-library" not in codes(run)
    assert all(name in gpubench("report", "run.json").stdout for name in times)

    words = ["fft", "--sizes", 64, "--threads", 1, "--repeats", 1, "--precision", "f64"]
    run = gpubench.results(*words, "--implementations", "mkl", env=env)
    assert {name: timing["status"] for name, timing in entrants(run).items()} == {"mkl": "ok"}


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ("crash-on-load", "failed", "crashed"),
        ("exit-on-load", "failed", "ended the process"),
        ("wide", "failed", "64-bit integers"),
        ("crash", "failed", ""),
        ("wrong", "wrong", ""),
    ],
)
def test_a_faulty_library_loses_no_other_result(
    gpubench: Program, fault: str, status: str, cause: str
) -> None:
    run = gpubench.results(*PRODUCT, "--library", PLAIN, env={"PLAIN_BLAS_FAULT": fault}, code=3)
    faulty = entrants(run)["plain_blas"]
    assert faulty["status"] == status and cause in faulty["reason"]
    assert (
        entrants(run)["openblas"]["status"] == run["cases"][0]["timings"]["cpu"]["status"] == "ok"
    )


def test_a_broken_library_that_was_only_found_does_not_fail_the_run(gpubench: Program) -> None:
    env = as_found(gpubench, Path(__file__))
    assert "does not load" in gpubench(*PRODUCT, env=env).stderr
    found = json.loads(gpubench("doctor", "--format", "json", env=env).stdout)
    works = {library["file"]: library["works"] for library in found["cpu_libraries"]}
    assert works.pop(str(gpubench.folder / "lib/libblis.so.4")) is False and all(works.values())
    assert "library-failed" in {problem["code"] for problem in found["problems"]}


def test_a_file_is_timed_once_and_each_has_its_own_name(gpubench: Program) -> None:
    second = gpubench.folder / "it's here/libopenblas.so.0"
    second.parent.mkdir()
    shutil.copy(PLAIN, second)
    words = ["--library", "libopenblas.so.0", "--library", second, "--library", second]
    run = gpubench.results(*PRODUCT, *words)
    assert {"openblas", "openblas-2"} <= set(entrants(run)) and "openblas-3" not in entrants(run)
    assert run["machine"]["openblas-2_file"] == str(second)


def test_a_run_is_not_resumed_without_one_of_its_libraries(gpubench: Program) -> None:
    gpubench(*PRODUCT, "--library", PLAIN, "--output", "a.json")
    assert "plain_blas" in gpubench(*PRODUCT, "--output", "a.json", "--resume", code=2).stderr


def test_a_named_library_must_exist_and_is_never_written(gpubench: Program) -> None:
    assert "cannot be read" in gpubench(*PRODUCT, "--library", "none.so", code=2).stderr
    shutil.copy(PLAIN, gpubench.folder / "a.json")
    gpubench(*PRODUCT, "--library", "a.json", "--output", "a.json", code=2)


@pytest.mark.skipif("GenuineIntel" not in CPU or " avx2 " not in CPU, reason="for Intel's CPUs")
def test_an_absent_mkl_is_missed_where_it_would_serve(gpubench: Program) -> None:
    run = gpubench.results(*PRODUCT)
    assert ("faster-library" in codes(run)) == ("mkl" not in run["machine"])


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_the_threads_that_ran_are_recorded(gpubench: Program) -> None:
    words = ["--threads", 2, "--library", PLAIN, "--implementations", "openblas,plain_blas"]
    run = gpubench.results("matmul", "--sizes", 40, "--repeats", 1, *words)
    threads = {name: timing["threads"] for name, timing in entrants(run).items()}
    assert threads == {"openblas": 2, "plain_blas": 1} and "threads-capped" in codes(run)


def test_binding_openmps_threads_takes_no_cores_away(gpubench: Program) -> None:
    bound = {"OMP_PROC_BIND": "master", "OMP_PLACES": "{0}", "GOMP_CPU_AFFINITY": "0"}
    free, machine = (gpubench.results(*PRODUCT, env=env)["machine"] for env in ({}, bound))
    assert machine["usable_cores"] == free["usable_cores"]
    assert machine["ignored_thread_binding"] in machine["environment"]


@pytest.mark.skipif(b"__asan_init" in Program.path.read_bytes(), reason="ASan maps terabytes")
@pytest.mark.parametrize(
    ("kib", "words", "code"),
    [
        (200000, "--version", 0),
        (200000, "matmul --sizes 300 --repeats 1", 3),
        (400000, "matmul --sizes 300 --repeats 1 --implementations openblas", 0),
        (2000000, "matmul --sizes 300 --repeats 1 --implementations openblas --threads 16", 0),
    ],
)
def test_a_tight_address_space_gives_a_result_or_a_refusal(
    gpubench: Program, kib: int, words: str, code: int
) -> None:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (kib << 10, kib << 10))

    done = gpubench(*words.split(), code=code, preexec_fn=limit, timeout=60)
    assert code == 0 or "ulimit -v" in done.stderr
