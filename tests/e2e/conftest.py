"""Fixtures that run the real binary in a scratch folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from svm_support import SIDES, Side

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUBENCH_BUILD", ROOT / "build"))


def sanitizer_flags():
    """Those of the build under test, which a program that links its library needs too."""
    return sorted({word for word in (BUILD / "flags").read_text().split() if "-fsanitize" in word})


# For tests that would only repeat themselves, since they do not run the build under test.
plain_build_only = pytest.mark.skipif(bool(sanitizer_flags()), reason="repeats")


class Program:
    """build/gpubench with one choice of GPU back end."""

    path = BUILD / "gpubench"

    def __init__(self, folder, plugin):
        self.folder = folder
        self.env = {
            **os.environ,
            "GPUBENCH_PLUGIN": str(plugin),
            "GPUBENCH_DATA": str(folder / "data"),
            "XDG_CACHE_HOME": str(folder / "cache"),
        }

    def start(self, *words, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(self.line(words), **self.settings(env), **options)

    def __call__(self, *words, code=0, env=None, **options):
        """Runs to the end and asserts the exit code, unless `code` is None."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600, **options}
        done = subprocess.run(self.line(words), check=False, **self.settings(env), **options)
        assert code in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def results(self, *words, **options):
        """Runs a benchmark briefly and returns its parsed result file."""
        return json.loads(self(*words, "--max-time", 0.02, "--format", "json", **options).stdout)

    def line(self, words):
        return [str(word) for word in (self.path, *words)]

    def settings(self, env):
        """A None in `env` removes that variable."""
        merged = {**self.env, **(env or {})}
        kept = {name: str(value) for name, value in merged.items() if value is not None}
        return {"cwd": self.folder, "env": kept, "text": True, "errors": "replace"}


@pytest.fixture
def gpubench(tmp_path):
    """As on a machine without a GPU."""
    return Program(tmp_path, tmp_path / "no-plugin.so")


@pytest.fixture
def standin(tmp_path):
    """With tests/standin in the GPU's place."""
    return Program(tmp_path, BUILD / "tests" / "standin.so")


@pytest.fixture(scope="session")
def why_no_gpu(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("probe"), BUILD / "libgpubench-cuda.so")
    done = program("matmul", "--sizes", 1, "--repeats", 1, "--require-gpu", code=None)
    return done.stderr if done.returncode else None


@pytest.fixture
def card(tmp_path, why_no_gpu):
    """With a real card. Skips without one, or fails when GPUBENCH_REQUIRE_GPU is set."""
    if why_no_gpu:
        (pytest.fail if os.environ.get("GPUBENCH_REQUIRE_GPU") else pytest.skip)(why_no_gpu)
    return Program(tmp_path, BUILD / "libgpubench-cuda.so")


@pytest.fixture(params=SIDES)
def side(request):
    """Each of the SVM's solvers."""
    fixture, device, solver = SIDES[request.param]
    return Side(request.getfixturevalue(fixture), device, solver)
