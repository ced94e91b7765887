"""Running gpubench and LIBSVM side by side."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
DATASETS = Path(os.environ.get("GPUBENCH_DATASETS", ROOT.parent / "shared" / "datasets"))
SIDES = {
    "cpu": ("gpubench", ["--cpu"], []),
    "smo": ("gpubench", ["--cpu"], ["--solver", "smo"]),
    "gpu": ("card", ["--gpu"], []),
}


class Side:
    def __init__(self, program, device, solver):
        self.program, self.device, self.solver = program, device, solver
        self.folder = program.folder

    def train(self, *words):
        return self.program("train", *self.device, *self.solver, *words).stdout

    def predict(self, data, model):
        self.program("predict", *self.device, data, model, "predicted")
        return np.loadtxt(self.folder / "predicted", ndmin=1)


def dataset(name):
    if not (DATASETS / name).exists():
        pytest.skip(f"{DATASETS / name} is absent")
    return DATASETS / name


def libsvm(tool, *words):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    line = [tool, *map(str, words)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def write_sparse(path, labels, rows, first=1, digits=17):
    lines = (
        " ".join([f"{label:.17g}", *(f"{k}:{x:.{digits}g}" for k, x in enumerate(row, first) if x)])
        for label, row in zip(labels, np.asarray(rows, float).tolist(), strict=True)
    )
    path.write_text("".join(line + "\n" for line in lines))
    return path


def clouds(rows, features, classes=2, seed=0):
    """Overlapping normal clouds, labelled from 0, around centres that the seed does not move."""
    random = np.random.default_rng([seed, rows, features])
    labels = np.concatenate([np.arange(classes), random.integers(classes, size=rows - classes)])
    centres = np.cos(np.outer(np.arange(classes) + 1, np.arange(features) + 2))
    return labels, 1.5 / features**0.5 * centres[labels] + random.normal(size=(rows, features))


def objectives(output):
    return [float(value) for value in re.findall(r"^obj = (\S+),", output, re.MULTILINE)]


def figure(output, name):
    return float(re.search(rf"{name} = ([-+.\de]+)", output)[1])
