#!/usr/bin/env python3
"""Holds gpubench's SVM against svm-train, scikit-learn, oneDAL, ThunderSVM and cuML, in one run.

All train on the files that gpubench generates, with C = 100, gamma = 0.5 and tolerance 0.001, and
predict the same held-out rows. Peers that are not installed are left out.
"""

import argparse
import importlib
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COST, GAMMA, TOLERANCE = 100.0, 0.5, 0.001
CACHE_MEGABYTES = 2048  # as much as gpubench takes; every peer's default is less
# Name: the module with an SVC class like scikit-learn's, and the timing of ours that it rivals.
LIBRARIES = {
    "scikit-learn": ("sklearn.svm", "cpu"),
    "oneDAL": ("sklearnex.svm", "cpu"),
    "ThunderSVM": ("thundersvm", "gpu"),
    "cuML": ("cuml.svm", "gpu"),
}
PEERS = ["svm-train", *LIBRARIES]


@dataclass
class Result:
    seconds: float
    objective: float | None = None
    accuracy: float | None = None


def output_of(*words: object) -> str:
    line = [str(word) for word in words]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def median_seconds(call: Callable[[], object], patience: float) -> float:
    """The first call warms up, unless it alone outlasts the patience."""
    samples: list[float] = []
    while sum(samples) < patience:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return min(samples) if len(samples) < 3 else statistics.median(samples[1:])


def read_set(path: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Generated files name every feature on every line."""
    with open(path) as lines:
        table = np.loadtxt((line.replace(":", " ") for line in lines), np.float32)
    return np.ascontiguousarray(table[:, 2::2]), table[:, 0].copy()


def on_host(array: Any) -> NDArray[np.float64]:
    return np.asarray(array.get() if hasattr(array, "get") else array, np.float64)


def objective_of(model: Any) -> float:
    """Recomputed in double, since a peer that stops early would otherwise look fast."""
    vectors, weights = on_host(model.support_vectors_), on_host(model.dual_coef_).ravel()
    norms = (vectors * vectors).sum(axis=1)
    energy = 0.0
    for first in range(0, len(vectors), 1000):
        part = slice(first, first + 1000)
        distances = norms[part, None] + norms - 2 * vectors[part] @ vectors.T
        energy += weights[part] @ np.exp(-GAMMA * distances) @ weights
    return float(energy / 2 - np.abs(weights).sum())


def run_libsvm(path: str, patience: float) -> dict[str, Result]:
    """With a tolerance above the first gap it only reads the file; that time is taken off."""
    printed: list[str] = []
    with tempfile.TemporaryDirectory() as folder:

        def train(tolerance: float) -> None:
            flags = ["-c", COST, "-g", GAMMA, "-e", tolerance, "-m", CACHE_MEGABYTES]
            printed.append(output_of("svm-train", *flags, path, Path(folder) / "model"))

        reading = median_seconds(lambda: train(10), patience / 10)
        seconds = median_seconds(lambda: train(TOLERANCE), patience) - reading
    return {"train": Result(seconds, float(re.findall(r"obj = ([-\d.]+)", printed[-1])[0]))}


def run_library(module: Any, paths: list[str], patience: float) -> dict[str, Result]:
    (rows, labels), (held_out, truth) = map(read_set, paths)
    model = module.SVC(C=COST, gamma=GAMMA, tol=TOLERANCE, cache_size=CACHE_MEGABYTES)
    training = median_seconds(lambda: model.fit(rows, labels), patience)
    answers: list[Any] = []
    prediction = median_seconds(lambda: answers.append(model.predict(held_out)), patience / 2)
    accuracy = float(np.mean(on_host(answers[-1]) == truth))
    return {
        "train": Result(training, objective=objective_of(model)),
        "predict": Result(prediction, accuracy=accuracy),
    }


def run_peer(name: str, paths: list[str], patience: float) -> dict[str, Result]:
    if name == "svm-train":
        return run_libsvm(paths[0], patience) if shutil.which(name) else {}
    try:
        module = importlib.import_module(LIBRARIES[name][0])
    except ImportError:
        return {}
    return run_library(module, paths, patience)


def run_ours(program: Path, *words: object) -> dict[str, Result]:
    run = json.loads(output_of(program, *words, "--format", "json"))
    return {
        side: Result(timing["seconds"], *map(timing["quality"].get, ("objective", "accuracy")))
        for side, timing in run["cases"][0]["timings"].items()
        if timing["status"] == "ok"
    }


def show(case: str, job: str, name: str, result: Result, ratio: str = "") -> None:
    quality = (
        f"objective {result.objective:.3f}" if job == "train" else f"accuracy {result.accuracy:.4f}"
    )
    line = f"{case:13} {job:8} {name:13} {result.seconds:9.4f} s   {quality:22} {ratio}"
    print(line.rstrip(), flush=True)


def compare(options: argparse.Namespace, size: int) -> None:
    program, case = options.build / "gpubench", f"{options.distribution} {size}"
    data = ["--distribution", options.distribution]
    data += ["--data", options.data] if options.data else []
    timing = [*data, "--timings", "cpu,gpu", "--max-time", options.max_time]
    training = ["svm-train", "--sizes", size]
    prediction = ["svm-predict", "--train-size", size, "--sizes", options.test_size]
    paths = output_of(program, "gen", *prediction, *data).splitlines()
    ours = {
        "train": run_ours(program, *training, *timing),
        "predict": run_ours(program, *prediction, *timing),
    }
    for job, sides in ours.items():
        for side, result in sides.items():
            show(case, job, f"gpubench {side}", result)
    for name in options.peers:
        side = LIBRARIES[name][1] if name in LIBRARIES else "cpu"
        results = run_peer(name, paths, options.max_time) if side in ours["train"] else {}
        if not results:
            print(f"{case:22} {name:13} {'not installed' if side in ours['train'] else 'no GPU'}")
        for job, result in results.items():
            show(
                case, job, name, result, f"{result.seconds / ours[job][side].seconds:.1f} x {side}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--data", type=Path, help="the folder for generated files")
    parser.add_argument("--distribution", choices=["paper", "rings"], default="paper")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10000, 30000], metavar="ROWS")
    parser.add_argument("--test-size", type=int, default=10000, metavar="ROWS")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--max-time", type=float, default=3, help="seconds of samples for each")
    options = parser.parse_args()
    if not options.max_time > 0:
        parser.error("--max-time must be above 0")
    print("The last column is a peer's time over gpubench's.")
    for size in options.sizes:
        compare(options, size)


if __name__ == "__main__":
    main()
