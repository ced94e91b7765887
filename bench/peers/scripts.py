#!/usr/bin/env python3
"""CuPy's time for the steps of bench/matlab's three scripts, uploads and the download included."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import cupyx.scipy.sparse
import numpy as np
import scipy.sparse


def heat(grid: Any) -> Any:
    u = cupy.asarray(grid)
    for _ in range(50):
        inner = u[1:-1, 1:-1]
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        u[1:-1, 1:-1] = inner + 0.2 * (around - 4 * inner)
    return u.get()


def conjugate_gradients(matrix: Any, right_side: Any) -> Any:
    a, r = cupyx.scipy.sparse.csr_matrix(matrix), cupy.asarray(right_side)
    x, p, rho = cupy.zeros_like(r), r, r @ r
    goal = 1e-8**2 * rho
    while rho > goal:
        q = a @ p
        alpha = rho / (p @ q)
        x = x + alpha * p
        r = r - alpha * q
        previous, rho = rho, r @ r
        p = r + (rho / previous) * p
    return x.get()


def ridge(samples: Any, targets: Any) -> Any:
    x, y = cupy.asarray(samples), cupy.asarray(targets)
    rows, features = x.shape
    z = x - x.mean(axis=0)
    z = z / cupy.sqrt((z * z).sum(axis=0) / (rows - 1))
    y = y - y.mean()
    weights = cupy.linalg.solve(z.T @ z + cupy.eye(features), z.T @ y)
    return (y - z @ weights).get()


def poisson(n: int) -> Any:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n))
    return scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")


def report(name: str, script: Callable[..., Any], inputs: list[Any], repeats: int) -> None:
    seconds = []
    for _ in range(1 + repeats):
        started = time.perf_counter()
        script(*inputs)
        seconds.append(time.perf_counter() - started)
    later = statistics.median(seconds[1:])
    print(f"{name:8} CuPy {later:.4g} s (first call {seconds[0]:.4g} s)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    random = np.random.default_rng(1)
    report("heat", heat, [random.random((4096, 4096))], repeats)
    report("poisson", conjugate_gradients, [poisson(100), np.ones(100**3)], repeats)
    samples = random.random((200000, 500))
    targets = samples @ random.standard_normal(500) + random.standard_normal(200000)
    report("ridge", ridge, [samples, targets], repeats)


if __name__ == "__main__":
    main()
