"""What the build says when the toolchain does not fit."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, plain_build_only

pytestmark = plain_build_only


def make(folder, *words, env=None):
    line = ["make", "-C", ROOT, f"BUILD={folder}", *words]
    return subprocess.run(line, capture_output=True, text=True, check=False, env=env)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_rejected_host_compiler_names_the_variable(tmp_path):
    done = make(tmp_path, "CUDA=yes", "CUDA_HOST_CXX=false", tmp_path / "generated/cuda_facts.h")
    assert done.returncode and "Set CUDA_HOST_CXX" in done.stderr


def fake_nvcc(folder: Path, release: str, headers: Path) -> str:
    """Answers the build's questions as that release would, and compiles nothing."""
    script = folder / "nvcc"
    script.write_text(f"""#!/bin/sh
case $1 in
--version) echo 'Cuda compilation tools, release {release}, V{release}.1' ;;
--list-gpu-arch) printf 'compute_%s\\n' 60 70 75 80 ;;
--dryrun) echo '#$ INCLUDES="-I{headers}"' >&2 ;;
esac
""")
    script.chmod(0o755)
    return f"NVCC={script}"


def write_headers(folder: Path, texts: dict[str, str]) -> None:
    (folder.parent / "lib").mkdir(parents=True)
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text + "\n")


@pytest.mark.parametrize(
    "release, architectures, cublas, words",
    [
        ("11.6", "75", 11, "needs 11.7 or later"),
        ("12.4", "75 90", 12, "no architecture 90"),
        ("12.4", "75", 13, "belong to another toolkit"),
        ("12.4", "70 80", 12, None),
    ],
)
def test_a_toolkit_in_the_hpc_sdks_layout(
    tmp_path: Path, release: str, architectures: str, cublas: int, words: str | None
) -> None:
    runtime, libraries = (tmp_path / part / "12.4/include" for part in ("cuda", "math_libs"))
    write_headers(runtime, {"cuda_runtime_api.h": "#define CUDART_VERSION 12040"})
    others = dict.fromkeys(["cufft.h", "cusolver_common.h", "cusparse.h"], "")
    write_headers(libraries, {"cublas_api.h": f"#define CUBLAS_VER_MAJOR {cublas}", **others})
    settings = ["CUDA=yes", fake_nvcc(tmp_path, release, runtime), f"CUDA_ARCHS={architectures}"]
    done = make(tmp_path, *settings, tmp_path / "generated/cuda_facts.h")
    if words:
        assert done.returncode and words in done.stderr
        return
    assert done.returncode == 0, done.stderr
    plan = make(tmp_path, *settings, "-n", "V=1", tmp_path / "libgpubench-cuda.so").stdout
    assert f"-L{libraries.parent}/lib" in plan
    kernels = [line for line in plan.splitlines() if ".cu -o" in line]
    assert kernels and all("code=compute_80" in line for line in kernels)
    assert all(("sm_70" in line) != ("compute/svm/" in line) for line in kernels)


def test_a_missing_library_points_to_setup(tmp_path):
    done = make(tmp_path, "PKG_CONFIG=false", tmp_path / "flags")
    assert done.returncode and "make setup" in done.stderr


@pytest.mark.parametrize(
    "path, included",
    [("src/base/a.c", "io/matrix.h"), ("src/report/a.c", "harness/a.h"), ("bench/a.c", "base/a.h")],
)
def test_an_include_against_the_layers_is_named(tmp_path, path, included):
    for folder in [*ROOT.glob("src/*"), ROOT / "bench/support", ROOT / "bench/examples"]:
        (tmp_path / folder.relative_to(ROOT)).mkdir(parents=True)
    (tmp_path / "bench/fine.c").write_text('#include "gpubench_workload.h"\n')
    check = [ROOT / "scripts/check-layers.sh", tmp_path]
    subprocess.run(check, check=True)
    (tmp_path / path).write_text(f'#include "{included}"\n')
    done = subprocess.run(check, capture_output=True, text=True, check=False)
    assert done.returncode and f"{path}:1:" in done.stdout
