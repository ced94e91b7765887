#!/usr/bin/env python3
"""Holds `gpubench tune` against the loops that it replaces, on a file in LIBSVM's format.

Commands are timed whole, with reading the file and starting the card. `svm-train -v` runs on every
core at once, and `gpubench train -v` one point after another. A loop that passes the limit is ended
there, so that its ratio is a lower bound. Options that are not listed here go to tune.
"""

import argparse
import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SIDES = ("cpu", "gpu")
LOOPS = {"svm-train": "cpu", "train-cpu": "cpu", "train-gpu": "gpu"}  # and the side of their rival
Grid = dict[str, Any]


def run_tune(line: list[str], options: argparse.Namespace) -> tuple[float, Grid] | None:
    """The best of a few runs."""
    times: list[float] = []
    while not times or sum(times) + times[0] < options.max_time:
        start = time.perf_counter()
        try:
            output = subprocess.check_output(line, timeout=options.limit)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
            return None
        times.append(time.perf_counter() - start)
    return min(times), json.loads(output)


def run_loop(
    program: list[str], processes: int, grid: Grid, limit: float
) -> tuple[float, list[float]]:
    """The time, and how far the score of each point that finished lies from the grid's."""
    start = time.perf_counter()

    def difference(point: Grid) -> float | None:
        at = ["-c", point["c"], "-g", point["gamma"], "-p", point.get("epsilon", 0.1)]
        words = [*program, "-q", *grid["options"].split(), "-v", grid["folds"], *at, grid["data"]]
        left = start + limit - time.perf_counter()
        try:
            output = subprocess.check_output(list(map(str, words)), timeout=max(left, 0), text=True)
        except subprocess.TimeoutExpired:
            return None
        value, per_cent = re.findall(r"= ([^%\s]+)(%?)", output)[0]
        return abs(float(value) / (100 if per_cent else 1) - float(point["score"]))

    with ThreadPoolExecutor(processes) as pool:
        # The slowest come first, so that no core waits for them at the end.
        found = pool.map(difference, sorted(grid["points"], key=lambda point: -point["c"]))
        differences = [each for each in found if each is not None]
    return time.perf_counter() - start, differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--only", nargs="+", choices=[*SIDES, *LOOPS], default=[*SIDES, *LOOPS])
    parser.add_argument("--max-time", type=float, default=5, help="seconds of repeats for tune")
    parser.add_argument("--limit", type=float, default=600, help="seconds before one is given up")
    options, more = parser.parse_known_args()
    if "--scale" in more or "--balanced" in more:
        parser.error("the loops cannot score as --scale or --balanced do")
    program = str(options.build / "gpubench")
    searches = {}
    for side in (side for side in SIDES if side in options.only):
        words = ["tune", "-q", f"--{side}", "--format", "json", *more, options.data, os.devnull]
        if search := run_tune([program, *words], options):
            searches[side] = search
        print(f"{side:10}", f"{search[0]:8.3f} s" if search else "did not finish", flush=True)
    for name, side in LOOPS.items():
        if name not in options.only or side not in searches:
            continue
        ours, grid = searches[side]
        line = [name] if name == "svm-train" else [program, "train", f"--{side}"]
        processes = len(os.sched_getaffinity(0)) if name == "svm-train" else 1
        seconds, differences = run_loop(line, processes, grid, options.limit)
        print(
            f"{name:10} {seconds:8.3f} s, {seconds / ours:.1f} x {side}, for {len(differences)} of",
            f"{len(grid['points'])} points; {sum(each > 1e-6 for each in differences)} scores",
            f"differ, by at most {max(differences, default=0):.2g}",
            flush=True,
        )


if __name__ == "__main__":
    main()
