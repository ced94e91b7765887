#!/usr/bin/env python3
"""Measures how often `gpubench gate` cries wolf, and how often it catches a real slowdown.

Each gate's verdict and each process's output stay in the output folder. Gates that are already
there are not run again, so an interrupted measurement continues.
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
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
VERDICTS = ("regressed", "improved", "same", "inconclusive")
PAIRS = 10


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--program", type=Path, default="build/gpubench", help="the gpubench to test")
    add("--out", type=Path, default="build/gate-error-rates", help="the output folder")
    add(
        "--run",
        default="matmul --sizes 300 --threads 1 --timings cpu --repeats 300 --max-time 0.2",
        help="what each process runs",
    )
    add(
        "--gates",
        nargs="+",
        # The second call has a cost of its own, so these slow the product by about 20% and 10%.
        default=["0:100", "14:100", "5:30"],
        metavar="PERCENT:COUNT",
        help="the extra work in the new command, and the number of gates with it",
    )
    add("--prefix", default="", help="a command to run each gate under, such as taskset -c 0,1")
    return parser.parse_args()


def build_slow_blas(folder: Path) -> Path:
    library = folder.resolve() / "slow_blas.so"
    query = ["pkg-config", "--cflags", "--libs", "openblas"]
    flags = ["-Wl,--no-as-needed", *subprocess.check_output(query, text=True).split()]
    compiler = shlex.split(os.environ.get("CC", "cc"))
    source = [str(HERE / "slow_blas.c"), "-D_GNU_SOURCE", *flags]
    subprocess.run(
        [*compiler, "-O2", "-shared", "-fPIC", *source, "-o", str(library), "-ldl", "-lm"],
        check=True,
    )
    return library


def run_gate(options: argparse.Namespace, library: Path, percent: str, folder: Path) -> None:
    program = str(options.program.resolve())
    base = new = f"{shlex.quote(program)} {options.run} --format json"
    if float(percent) > 0:
        base += f" --library {shlex.quote(str(library))} --implementations {library.stem}"
        new = f"SLOW_BLAS_SHARE={float(percent) / 100} {base}"
    words = ["gate", "--base", base, "--new", new, "--pairs", str(PAIRS), "--keep", str(folder)]
    start = time.monotonic()
    done = subprocess.run(
        [*shlex.split(options.prefix), program, *words, "--format", "json"],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode not in (0, 1):
        sys.exit(f"a gate exited with {done.returncode}:\n{done.stderr}")
    record = {"seconds": time.monotonic() - start, "load": os.getloadavg()[0]}
    (folder / "gate.json").write_text(json.dumps({**json.loads(done.stdout), **record}))


def worst_verdict(gate: dict[str, Any]) -> str:
    found = {row["verdict"] for row in gate["verdicts"]}
    return next(each for each in ("regressed", "improved", "inconclusive", "same") if each in found)


def summarise(percent: str, gates: list[dict[str, Any]]) -> list[str]:
    """The true slowdown is the median ratio over every pair of every gate."""
    ratios = [
        new / base
        for gate in gates
        for row in gate["verdicts"]
        for base, new in zip(row["base"]["rounds"], row["new"]["rounds"], strict=True)
    ]
    low, middle, high = (100 * (ratio - 1) for ratio in statistics.quantiles(ratios, n=4))
    counts = Counter(map(worst_verdict, gates))
    loads = [gate["load"] for gate in gates]
    return [
        f"{percent}%",
        f"{middle:+.1f}% ({low:+.1f} to {high:+.1f})",
        str(len(gates)),
        *(str(counts[verdict]) for verdict in VERDICTS),
        f"{statistics.median(gate['seconds'] for gate in gates) / (2 * PAIRS):.2f} s",
        f"{statistics.median(loads):.1f} ({min(loads):.1f} to {max(loads):.1f})",
    ]


def main() -> None:
    options = parse_options()
    options.out.mkdir(parents=True, exist_ok=True)
    library = build_slow_blas(options.out)
    counts = {percent: int(count) for percent, count in (each.split(":") for each in options.gates)}
    # The kinds take turns, evenly spread, so that all meet the same changes of load.
    turns = sorted((i / n, percent, i) for percent, n in counts.items() for i in range(n))
    gates: dict[str, list[dict[str, Any]]] = {percent: [] for percent in counts}
    for turn, (_, percent, i) in enumerate(turns, 1):
        folder = options.out / f"{percent}-{i:03}"
        if not (folder / "gate.json").exists():
            print(f"gate {turn} of {len(turns)}", file=sys.stderr)
            run_gate(options, library, percent, folder)
        gates[percent].append(json.loads((folder / "gate.json").read_text()))
    headings = ["extra work", "slowdown (quartiles)", "gates", *VERDICTS, "a process", "load"]
    for row in (headings, ["---:"] * len(headings), *(summarise(*each) for each in gates.items())):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
