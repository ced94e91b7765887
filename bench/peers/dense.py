#!/usr/bin/env python3
"""Holds gpubench's product and FFT against bare library loops, PyTorch and CuPy, in one run.

Build with `make peers` first. Peers that are not installed are left out.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

BUILD = Path(__file__).resolve().parents[2] / "build"
PACKAGES = ["torch", "cupy"]
# Each of our timings, and the peers that do the same job.
RIVALS = {
    "gpu-resident": ["bare resident"],
    "gpu-plain": ["bare plain"],
    "gpu": ["bare copies", "gpu-plain", "PyTorch", "CuPy"],
    "gpu-pinned": ["gpu-resident"],
}


def output_of(*words: object, env: dict[str, str] | None = None) -> str:
    line = [str(word) for word in words]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


def bare_library(build: Path, case: dict[str, Any], machine: dict[str, Any], name: str) -> float:
    """On the threads, and with the kernel, that gpubench ended on."""
    env = dict(os.environ)
    if f"{name}_kernel_replaced" in machine:
        env["OPENBLAS_CORETYPE"] = machine[f"{name}_kernel"]
    threads = case["timings"]["cpu"]["implementations"][name]["threads"]
    words = [case["workload"], case["size"], threads, machine[f"{name}_file"]]
    return float(output_of(build / "peers/bare_cpu", *words, env=env).split()[1])


def bare_loops(build: Path, case: dict[str, Any], machine: dict[str, Any]) -> dict[str, float]:
    seconds = {}
    for name, timing in case["timings"]["cpu"]["implementations"].items():
        if timing["status"] == "ok":
            seconds[name] = timing["seconds"]
            seconds[f"bare {name}"] = bare_library(build, case, machine, name)
    if machine["gpu"]:
        lines = output_of(build / "peers/bare_cuda", case["workload"], case["size"]).splitlines()
        seconds |= {f"bare {name}": float(time) for name, time in map(str.split, lines)}
    return seconds


def median_seconds(call: Callable[[], object]) -> float:
    for _ in range(3):
        call()
    samples: list[float] = []
    while len(samples) < 5 or sum(samples) < 0.3:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def frameworks(workload: str, size: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Calls from NumPy arrays into a kept NumPy output, which is the job that `gpu` does."""
    random = np.random.default_rng(1)
    if workload == "matmul":
        inputs = [random.random((size, size), np.float32) for _ in range(2)]
    else:
        inputs = [random.random(2 * size, np.float32).view(np.complex64)]
    out = inputs[0].copy()
    if torch := installed("torch"):
        in_torch = torch.matmul if workload == "matmul" else torch.fft.fft
        kept, sources = torch.from_numpy(out), [torch.from_numpy(array) for array in inputs]
        yield "PyTorch", lambda: kept.copy_(in_torch(*(source.cuda() for source in sources)))
    if cupy := installed("cupy"):
        in_cupy = cupy.matmul if workload == "matmul" else cupy.fft.fft
        yield "CuPy", lambda: in_cupy(*map(cupy.asarray, inputs)).get(out=out)


def describe_machine(build: Path) -> str:
    command = [build / "gpubench", "add", "--sizes", 1, "--repeats", 1, "--format", "json"]
    machine = json.loads(output_of(*command))["machine"]
    versions = [f"{name} {peer.__version__}" for name in PACKAGES if (peer := installed(name))]
    return "; ".join([machine["cpu"], machine["gpu"] or "no GPU", *versions])


def one_round(build: Path, workload: str, size: str) -> dict[str, float]:
    timings = ",".join(["cpu", *RIVALS])
    command = [build / "gpubench", workload, "--sizes", size, "--timings", timings]
    run = json.loads(output_of(*command, "--format", "json"))
    case = run["cases"][0]
    seconds = {name: t["seconds"] for name, t in case["timings"].items() if t["status"] == "ok"}
    seconds |= bare_loops(build, case, run["machine"])
    if run["machine"]["gpu"]:
        seconds |= {
            name: median_seconds(call) for name, call in frameworks(workload, int(case["size"]))
        }
    return seconds


def compare(name: str, rounds: list[dict[str, float]]) -> None:
    """A ratio is taken within each round, since a machine's speed drifts between them."""
    libraries = {each: [f"bare {each}"] for each in rounds[0] if f"bare {each}" in rounds[0]}
    for ours, rivals in (libraries | RIVALS).items():
        for rival in rivals:
            pairs = [(each[ours], each[rival]) for each in rounds if {ours, rival} <= set(each)]
            if not pairs:
                continue
            our_ms, their_ms = (1e3 * statistics.median(side) for side in zip(*pairs, strict=True))
            ratios = [theirs / own for own, theirs in pairs]
            print(
                f"{name:15} {ours:13} {our_ms:9.4f} ms   {rival:14} {their_ms:9.4f} ms   "
                f"ratio {statistics.median(ratios):.3f} ({min(ratios):.2f} to {max(ratios):.2f})",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--matmul", default="500,800,1000,3000,5000", metavar="SIZES")
    parser.add_argument("--fft", default="8192,32768,131072,524288,1048576", metavar="SIZES")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(describe_machine(options.build))
    print("A ratio above 1 means that the first is faster.")
    for workload in ("matmul", "fft"):
        for size in filter(None, getattr(options, workload).split(",")):
            rounds = [one_round(options.build, workload, size) for _ in range(options.rounds)]
            compare(f"{workload} {size}", rounds)


if __name__ == "__main__":
    main()
