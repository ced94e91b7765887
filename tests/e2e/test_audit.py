"""The audit's warnings, and doctor."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD

HAS_AVX2 = " avx2 " in Path("/proc/cpuinfo").read_text()


def codes(run):
    return {warning["code"] for warning in run["warnings"]}


def doctor(program, **options):
    found = json.loads(program("doctor", "--format", "json", **options).stdout)
    return found, {problem["code"]: problem for problem in found["problems"]}


@pytest.fixture
def watched(standin):
    """The stand-in, with its NVML."""
    (standin.folder / "libnvidia-ml.so.1").symlink_to(BUILD / "tests/standin.so")
    path = [str(standin.folder), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    standin.env["LD_LIBRARY_PATH"] = ":".join(path)
    return standin


@pytest.mark.skipif(not HAS_AVX2, reason="no kernel is weak for this CPU")
def test_a_weak_blas_kernel_that_the_user_chose_stays_and_is_reported(gpubench):
    done = gpubench(
        "matmul",
        "--sizes",
        8,
        "--repeats",
        1,
        "--format",
        "json",
        env={"OPENBLAS_CORETYPE": "Nehalem"},
    )
    run = json.loads(done.stdout)
    assert run["machine"]["openblas_kernel"].lower() == "nehalem"
    assert "blas-kernel" in codes(run) and "blas-kernel" in done.stderr


def test_fftw_keeps_its_wisdom_and_reports_a_short_plan(gpubench):
    words = ["fft", "--sizes", 240, "--threads", 1, "--plan-time"]
    assert "fftw-planning" in codes(gpubench.results(*words, 1e-7))
    assert "fftw-planning" not in codes(gpubench.results(*words, 600))
    assert "fftw-planning" not in codes(gpubench.results(*words, 1e-7))
    for wisdom in (gpubench.folder / "cache/gpubench").glob("*.wisdom"):
        wisdom.write_text("(damaged")
    assert "fftw-planning" in codes(gpubench.results(*words, 1e-7))


def test_an_fftw_without_the_cpus_vectors_is_reported_for_ffts(gpubench):
    run = gpubench.results("fft", "--sizes", 8)
    best = run["machine"].get("cpu_vectors", "").replace("-", "").lower()
    assert ("fftw-simd" in codes(run)) == (best not in run["machine"]["fftw"])
    assert "fftw-simd" not in codes(gpubench.results("add", "--sizes", 8))


@pytest.mark.parametrize(
    "env, expected",
    [
        ({}, set()),
        ({"NVIDIA_TF32_OVERRIDE": 1}, {"precision-env"}),
        ({"CUBLAS_EMULATE_SINGLE_PRECISION": 1}, {"precision-env"}),
        ({"CUDA_LAUNCH_BLOCKING": 1}, {"speed-env"}),
        ({"STANDIN_BUSY": 90, "STANDIN_PROCESSES": 2}, {"busy-gpu"}),
        ({"STANDIN_PROCESSES": 2}, set()),
        ({"STANDIN_THROTTLE": 0x20}, {"gpu-throttled"}),
        ({"STANDIN_THROTTLE": 0x1}, set()),
    ],
    ids=str,
)
def test_the_environment_and_the_card_are_audited(watched, env, expected):
    run = watched.results("add", "--sizes", 8, "--repeats", 1, env=env)
    assert codes(run) - {"busy-machine"} == expected
    assert run["machine"]["driver"] == "1.2.3"


def test_a_busy_machine_is_reported(standin):
    core = {min(os.sched_getaffinity(0))}

    def pin():
        os.sched_setaffinity(0, core)

    with subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=pin) as hog:
        try:
            words = ["add", "--sizes", 8, "--timings", "gpu", "--repeats", 4]
            run = standin.results(*words, env={"STANDIN_DELAY": 0.1}, preexec_fn=pin)
        finally:
            hog.kill()
    assert "busy-machine" in codes(run)


def test_doctor_without_a_plugin(gpubench):
    found, problems = doctor(gpubench)
    assert not found["gpu_works"] and found["machine"]["openblas"]
    assert "GPUBENCH_PLUGIN" in problems["no-plugin"]["remedy"]
    assert "Remedy:" in gpubench("doctor", "--require-gpu", code=3).stdout


@pytest.mark.parametrize(
    "content, cause", [("not a library", "does not load"), (None, "another version")]
)
def test_doctor_tells_a_broken_plugin_from_a_stale_one(gpubench, content, cause):
    plugin = gpubench.folder / "no-plugin.so"
    plugin.write_text(content) if content else plugin.symlink_to(BUILD / "libgpubench.so")
    assert cause in doctor(gpubench)[1]["no-plugin"]["cause"]


def test_doctor_tells_no_driver_from_an_old_one(standin):
    _, none = doctor(standin, env={"STANDIN_ERROR": 35})
    _, old = doctor(standin, env={"STANDIN_ERROR": 35, "STANDIN_DRIVER": 12020})
    assert "no NVIDIA driver" in none["no-gpu"]["cause"]
    assert "12.2" in old["no-gpu"]["cause"] and "update" in old["no-gpu"]["remedy"]


def test_doctor_notices_wrong_answers_and_a_narrow_link(watched):
    found, problems = doctor(watched, env={"STANDIN_FAULT": "wrong", "STANDIN_LANES": 4})
    assert not found["gpu_works"] and {"gpu-error", "pcie-link"} <= set(problems)


def test_doctor_on_the_card(card):
    found, problems = doctor(card)
    assert found["gpu_works"] and "gpu-error" not in problems
    assert "GB/s" in found["machine"]["pinned_bandwidth"]
