#!/usr/bin/env python3
"""What the harness adds to a user's function: the stencil example against a bare loop over it."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def output(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpubench", default=ROOT / "build/gpubench")
    parser.add_argument("--sizes", default="4096,10000")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    pairs: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder) / "bare"
        host = "-Xcompiler=-march=native,-fopenmp,-ffunction-sections,-fdata-sections"
        source = ROOT / "bench/peers/bare_stencil.cu"
        flags = ["-O3", "-arch=native", host, "-Xlinker=--gc-sections", f"-I{ROOT}/src/include"]
        output("nvcc", *flags, source, "-lgomp", "-o", bare)
        run = [asked.gpubench, "run", ROOT / "bench/examples/stencil.cu", "--sizes", asked.sizes]
        run += ["--timings", "cpu,gpu-resident", "--format", "json"]
        for _ in range(asked.rounds):
            for case in json.loads(output(*run))["cases"]:
                cpu, gpu = case["timings"]["cpu"], case["timings"]["gpu-resident"]
                ours = {**cpu["implementations"], **gpu.get("implementations", {})}
                for line in output(bare, case["size"], cpu["threads"]).splitlines():
                    name, seconds = line.split()
                    pairs[case["size"], name].append((ours[name]["seconds"], float(seconds)))
    print("size   implementation  gpubench, us  bare, us  gpubench / bare")
    for (size, name), times in pairs.items():
        own, plain = (1e6 * statistics.median(side) for side in zip(*times, strict=True))
        ratios = " ".join(f"{a / b:.3f}" for a, b in times)
        print(f"{size:6} {name:14} {own:13.1f} {plain:9.1f}  {own / plain:.3f}  ({ratios})")


if __name__ == "__main__":
    main()
