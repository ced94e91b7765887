#!/usr/bin/env python3
"""Holds gpubench's SVM against its peers on a folder of problems (svm_sets.py gives the layout).

Libraries are timed from host arrays to the model and from host rows to labels, warm, in float, at
tolerance 0.001. Commands are timed whole, with their files. Each entrant runs in a process of its
own, and peers that are not installed are left out.
"""

import argparse
import importlib
import importlib.util
import multiprocessing
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from svm_library import Estimator
from svm_sets import Problem, Rows, problems_in

CACHE_MEGABYTES = 2048  # as much as gpubench takes; every peer's default is less
# A peer's module with scikit-learn's classes, the entrant that it rivals, and if it takes CSR rows.
LIBRARIES = {
    "scikit-learn": ("sklearn.svm", "cpu", True),
    "oneDAL": ("sklearnex.svm", "cpu", True),
    "ThunderSVM": ("thundersvm", "gpu", True),
    "cuML": ("cuml.svm", "gpu", False),
}
RIVALS = {"LIBSVM": "commands"} | {name: rival for name, (_, rival, _) in LIBRARIES.items()}
ENTRANTS = ["cpu", "gpu", "commands", *RIVALS]


@dataclass
class Result:
    training: float
    prediction: float
    vectors: int
    score: float


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_seconds(call: Callable[[], object], options: Any, share: float = 1) -> float:
    """The best call. There is a second, warm one unless the first takes five times the patience."""
    clock = cpu_seconds if options.cpu_time else time.perf_counter
    patience = options.max_time * share
    samples: list[float] = []
    while sum(samples) < patience * (5 if len(samples) == 1 else 1):
        start = clock()
        call()
        samples.append(clock() - start)
    return min(samples)


def run_ours(side: str, problem: Problem, sets: tuple[Rows, Rows], options: Any) -> Result:
    model = Estimator(options.build, side, problem)
    return Result(
        best_seconds(lambda: model.fit(sets[0]), options),
        best_seconds(lambda: model.predict(sets[1]), options, 1 / 4),
        model.vector_count(),
        problem.score(model.predict(sets[1]), sets[1].labels),
    )


def matrix_of(rows: Rows, takes_sparse: bool) -> Any:
    if rows.starts is None or rows.columns is None or not takes_sparse:
        return rows.dense()
    arrays = rows.values, rows.columns.astype(np.int32), rows.starts.astype(np.int32)
    shape = len(rows.labels), rows.features
    return importlib.import_module("scipy.sparse").csr_matrix(arrays, shape)


def run_library(name: str, problem: Problem, sets: tuple[Rows, Rows], options: Any) -> Result:
    module = importlib.import_module(LIBRARIES[name][0])
    kind = module.SVC
    if problem.regression:
        kind = partial(module.SVR, epsilon=problem.flag("-p", 0.1))
    gamma = problem.flag("-g", 1 / sets[0].features)
    kind = partial(
        kind, kernel=problem.kernel, degree=int(problem.flag("-d", 3)), coef0=problem.flag("-r", 0)
    )
    model = kind(C=problem.flag("-c", 1), gamma=gamma, tol=0.001, cache_size=CACHE_MEGABYTES)
    training, held_out = (matrix_of(rows, LIBRARIES[name][2]) for rows in sets)
    labels = sets[0].labels.astype(np.float32)
    return Result(
        best_seconds(lambda: model.fit(training, labels), options),
        best_seconds(lambda: model.predict(held_out), options, 1 / 4),
        model.support_vectors_.shape[0],
        problem.score(np.asarray(model.predict(held_out), np.float64), sets[1].labels),
    )


def run_commands(name: str, problem: Problem, sets: tuple[Rows, Rows], options: Any) -> Result:
    train, predict = ["svm-train"], ["svm-predict"]
    if name == "commands":
        train, predict = ([str(options.build / "gpubench"), job] for job in ("train", "predict"))
    with tempfile.TemporaryDirectory() as folder:
        model, output = Path(folder) / "model", Path(folder) / "predictions"
        train += [
            *problem.flags,
            "-m",
            str(CACHE_MEGABYTES),
            str(problem.path("train")),
            str(model),
        ]
        predict += [str(problem.path("test")), str(model), str(output)]
        run = partial(subprocess.run, check=True, capture_output=True)
        return Result(
            best_seconds(lambda: run(train), options),
            best_seconds(lambda: run(predict), options, 1 / 4),
            int(re.findall(r"total_sv (\d+)", model.read_text())[0]),
            problem.score(np.loadtxt(output, ndmin=1), sets[1].labels),
        )


def is_present(name: str, problem: Problem) -> bool:
    if name in LIBRARIES:
        return importlib.util.find_spec(LIBRARIES[name][0].split(".")[0]) is not None
    if name == "LIBSVM" and not shutil.which("svm-train"):
        return False
    return name in ("cpu", "gpu") or problem.path("train").exists()


def answer(pipe: Connection, run: Callable[[], Result]) -> None:
    os.setpgrp()
    try:
        pipe.send(run())
    except Exception as error:  # one entrant's failure must not end the table
        pipe.send(str(error).splitlines()[0] if str(error) else repr(error))


def run_apart(run: Callable[[], Result], limit: float) -> Result | str:
    """Keeps the entrants' thread pools and contexts apart, and ends one that takes too long."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=answer, args=(sender, run))
    child.start()
    sender.close()
    try:
        outcome: Result | str = receiver.recv() if receiver.poll(limit) else f"over {limit:g} s"
    except EOFError:
        outcome = "ended without a result"
    finally:
        if child.pid and child.is_alive():
            os.killpg(child.pid, signal.SIGKILL)
        child.join()
    return outcome


def compare(problem: Problem, options: argparse.Namespace) -> None:
    sets = problem.load()
    results: dict[str, Result] = {}
    for name in (name for name in ENTRANTS if name in options.only and is_present(name, problem)):
        runner = run_ours if name in ("cpu", "gpu") else run_commands
        runner = run_library if name in LIBRARIES else runner
        outcome = run_apart(partial(runner, name, problem, sets, options), options.limit)
        line = f"{problem.name:14} {name:12} "
        if isinstance(outcome, str):
            print(line + outcome, flush=True)
            continue
        results[name] = outcome
        line += f"{1e3 * outcome.training:10.2f} {1e3 * outcome.prediction:10.3f} "
        line += f"{outcome.vectors:8} {outcome.score:8.5f}"
        if ours := results.get(RIVALS.get(name, "")):
            line += f" {outcome.training / ours.training:7.2f}"
            line += f" {outcome.prediction / ours.prediction:7.2f} x {RIVALS[name]}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="of the problems to run; by default all")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--only", nargs="+", choices=ENTRANTS, default=ENTRANTS)
    parser.add_argument("--max-time", type=float, default=1, help="seconds of repeats for each")
    parser.add_argument("--limit", type=float, default=120, help="seconds before one is given up")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU seconds, not wall time")
    options = parser.parse_args()
    if not (options.max_time > 0 and options.limit > 0):
        parser.error("--max-time and --limit must be above 0")
    if not (options.folder / "flags.txt").is_file():
        parser.error(f"{options.folder} has no flags.txt")
    problems = {problem.name: problem for problem in problems_in(options.folder)}
    if unknown := set(options.names) - set(problems):
        parser.error(f"flags.txt does not list {', '.join(sorted(unknown))}")
    print(f"{'':27} {'train, ms':>10} predict, ms vectors    score  a peer's times over ours")
    for name in options.names or problems:
        compare(problems[name], options)


if __name__ == "__main__":
    main()
