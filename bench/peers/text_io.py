"""Times gpubench's text reader and writer beside NumPy's, in one run.

Usage: make bench-text [TEXT_IO_FLAGS="--size 2000"]
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MIB = 1 << 20


@dataclass
class Timing:
    """The medians of gpubench's runs on one shape."""

    values: int
    write: float
    read: float
    peak_mib: float
    path: Path
    bit_sum: int


def run(program: str, *words: object) -> list[str]:
    line = [program, *map(str, words)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout.split("\n")


def time_ours(program: str, folder: str, rows: int, columns: int, repeats: int) -> Timing:
    writes, reads = [], []
    for _ in range(repeats):
        for old in Path(folder).iterdir():
            old.unlink()
        seconds, path = run(program, "write", folder, rows, columns)[:2]
        writes.append(float(seconds))
        seconds, bit_sum, peak_kib = run(program, "read", path)[:3]
        reads.append(float(seconds))
    write, read = statistics.median(writes), statistics.median(reads)
    return Timing(rows * columns, write, read, int(peak_kib) / 1024, Path(path), int(bit_sum))


def compare_with_numpy(ours: Timing) -> None:
    start = time.perf_counter()
    matrix = np.loadtxt(ours.path, dtype=np.float32)
    read = time.perf_counter() - start
    if int(matrix.view(np.uint32).sum(dtype=np.uint64)) != ours.bit_sum:
        raise SystemExit("NumPy and gpubench read different numbers")

    # With the same seven decimals, which is quicker for NumPy than its default of eighteen.
    start = time.perf_counter()
    np.savetxt(ours.path.with_name("numpy.txt"), matrix, fmt="%.7f")
    write = time.perf_counter() - start
    print(f"  numpy.loadtxt {read:6.2f} s: gpubench reads  {read / ours.read:.1f} times as fast")
    print(f"  numpy.savetxt {write:6.2f} s: gpubench writes {write / ours.write:.1f} times as fast")


def describe(shape: str, ours: Timing) -> None:
    print(f"{shape}: {ours.path.stat().st_size / MIB:.0f} MiB of text")
    for name, seconds in ("write", ours.write), ("read", ours.read):
        print(f"  {name:13} {seconds:6.2f} s, {1e9 * seconds / ours.values:.1f} ns a value")
    print(
        f"  reader's peak {ours.peak_mib:.0f} MiB, for a matrix of {4 * ours.values / MIB:.0f} MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="text_io.c, built")
    parser.add_argument("--size", type=int, default=5000, help="rows and columns")
    parser.add_argument("--growth", type=int, default=10, help="times the rows, in a second file")
    parser.add_argument("--repeats", type=int, default=3, help="gpubench's runs; NumPy has one")
    options = parser.parse_args()
    print(f"NumPy {np.__version__}, {len(os.sched_getaffinity(0))} cores, single precision")
    with tempfile.TemporaryDirectory() as folder:
        for rows in options.size, options.size * options.growth:
            ours = time_ours(options.program, folder, rows, options.size, options.repeats)
            describe(f"{rows} x {options.size}", ours)
            if rows == options.size:
                compare_with_numpy(ours)


if __name__ == "__main__":
    main()
