#!/usr/bin/env python3
"""Measures how often `gpubench gate` cries wolf, and how often it catches a real slowdown.

Each gate is pinned to a core, and a busy neighbour to the same one. The verdicts stay in the output
folder. Gates that are already there are not run again, so an interrupted measurement continues.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

WORKLOAD = Path(__file__).resolve().with_name("product.c")
VERDICTS = ("regressed", "improved", "same", "inconclusive")


class Setting(NamedTuple):
    extra_percent: int
    busy: bool


SETTINGS = {"same": Setting(0, False), "busy": Setting(0, True), "slower": Setting(10, False)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--program", type=Path, default="build/gpubench", help="the gpubench to test")
    add("--out", type=Path, default="build/gate-error-rates", help="the output folder")
    add("--run", default="--threads 1 --timings cpu --max-time 0.05", help="each run's options")
    add("--gate", default="--budget 20", help="each gate's options")
    add("--gates", type=int, default=100, help="how many in each setting")
    add("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS), help="which to measure")
    add("--cores", nargs="+", default=[str(min(os.sched_getaffinity(0)))], help="a gate on each")
    return parser.parse_args()


def command(options: argparse.Namespace, extra_percent: int) -> str:
    words = [str(options.program.resolve()), "run", str(WORKLOAD), *shlex.split(options.run)]
    return f"EXTRA_PERCENT={extra_percent} {shlex.join(words)} --format json"


def run_gate(options: argparse.Namespace, setting: Setting, core: str) -> dict[str, Any]:
    pinned = ["taskset", "-c", core]
    sides = ["--base", command(options, 0), "--new", command(options, setting.extra_percent)]
    program = str(options.program.resolve())
    words = [program, "gate", *sides, *shlex.split(options.gate), "--format", "json"]
    with subprocess.Popen(
        [*pinned, "sh", "-c", "while :; do :; done" if setting.busy else ":"]
    ) as neighbour:
        try:
            start = time.monotonic()
            done = subprocess.run([*pinned, *words], capture_output=True, text=True, check=False)
        finally:
            neighbour.kill()
    if done.returncode not in (0, 1):
        sys.exit(f"a gate exited with {done.returncode}:\n{done.stderr}")
    return {**json.loads(done.stdout), "seconds": time.monotonic() - start}


def summarise(name: str, gates: list[dict[str, Any]]) -> list[str]:
    """The true change is the median ratio over every pair of every gate."""
    rows = [gate["verdicts"][0] for gate in gates]
    ratios = [
        new / base
        for row in rows
        for base, new in zip(row["base"]["rounds"], row["new"]["rounds"], strict=True)
    ]
    low, middle, high = (100 * (ratio - 1) for ratio in statistics.quantiles(ratios, n=4))
    counts = Counter(row["verdict"] for row in rows)
    pairs, seconds = ([gate[key] for gate in gates] for key in ("pairs", "seconds"))
    return [
        name,
        f"{middle:+.1f}% ({low:+.1f} to {high:+.1f})",
        *(str(counts[verdict]) for verdict in VERDICTS),
        f"{statistics.median(pairs):g} ({max(pairs)})",
        f"{statistics.median(seconds):.1f} s ({max(seconds):.1f})",
    ]


def main() -> None:
    options = parse_options()
    options.out.mkdir(parents=True, exist_ok=True)
    subprocess.check_output(command(options, 0), shell=True)  # which compiles it
    free_cores: SimpleQueue[str] = SimpleQueue()
    for core in options.cores:
        free_cores.put(core)

    def gate(name: str, number: int) -> Any:
        path = options.out / f"{name}-{number:03}.json"
        if not path.exists():
            core = free_cores.get()
            try:
                path.write_text(json.dumps(run_gate(options, SETTINGS[name], core)))
            finally:
                free_cores.put(core)
        return json.loads(path.read_text())

    headings = ["setting", "change (quartiles)", *VERDICTS, "pairs (most)", "a gate (longest)"]
    print("|", " | ".join(headings), "|\n|" + "---:|" * len(headings))
    with ThreadPoolExecutor(len(options.cores)) as pool:
        numbers = range(options.gates)
        pending = {name: pool.map(partial(gate, name), numbers) for name in options.settings}
        for name, gates in pending.items():
            print("|", " | ".join(summarise(name, list(gates))), "|", flush=True)


if __name__ == "__main__":
    main()
