"""What the build says when the toolchain does not fit."""

import shutil
import subprocess

import pytest
from conftest import ROOT


def make(folder, *words, env=None):
    line = ["make", "-C", ROOT, f"BUILD={folder}", *words]
    return subprocess.run(line, capture_output=True, text=True, check=False, env=env)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_rejected_host_compiler_names_the_variable(tmp_path):
    done = make(tmp_path, "CUDA=yes", "CUDA_HOST_CXX=false", tmp_path / "generated/cuda_facts.h")
    assert done.returncode and "Set CUDA_HOST_CXX" in done.stderr


def test_a_missing_library_points_to_setup(tmp_path):
    done = make(tmp_path, "PKG_CONFIG=false", tmp_path / "flags")
    assert done.returncode and "make setup" in done.stderr
