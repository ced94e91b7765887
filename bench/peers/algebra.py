#!/usr/bin/env python3
"""Holds a run's solves, sparse work and FFTs against bare library loops, PyTorch and CuPy.

Build with `make peers`, and give result files that were made on this machine a moment ago. Peers
that are not installed are left out, and so are cases that the peers do not pose.
"""

import argparse
import ctypes
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from dense import BUILD, installed, median_seconds, output_of

Json = dict[str, Any]
# Our timing's name and seconds, and the peer's.
Match = tuple[str, float, str, float]
GB_DEVICE = 1
CG_STEPS = 100


def seconds_of(case: Json, timing: str) -> float | None:
    found = case["timings"].get(timing, {})
    return float(found["seconds"]) if found.get("status") == "ok" else None


def bare(program: Path, *words: object, env: dict[str, str] | None = None) -> dict[str, float]:
    lines = output_of(program, *words, env=env).splitlines()
    return {name: float(seconds) for name, seconds in map(str.split, lines)}


def bare_loops(build: Path, job: str, case: Json, machine: Json) -> Iterator[Match]:
    for name, timing in case["timings"].get("cpu", {}).get("implementations", {}).items():
        if timing["status"] != "ok" or f"{name}_file" not in machine:
            continue
        threads = str(timing["threads"])
        env = {**os.environ, "MKL_THREADING_LAYER": "GNU", "MKL_DYNAMIC": "false"}
        env |= {f"{owner}_NUM_THREADS": threads for owner in ("OMP", "OPENBLAS", "MKL")}
        if "openblas_kernel_replaced" in machine:
            env["OPENBLAS_CORETYPE"] = machine["openblas_kernel"]
        program = build / "peers/bare_algebra_cpu"
        theirs = bare(program, job, case["size"], machine[f"{name}_file"], env=env)
        yield name, timing["seconds"], "bare loop", theirs["cpu"]
    if ours := seconds_of(case, "gpu-resident"):
        theirs = bare(build / "peers/bare_algebra_cuda", job, case["size"])
        yield "gpu-resident", ours, "bare loop", theirs["resident"]
        if "copy" in theirs:
            yield "gpu-resident", ours, "less its copy", theirs["resident"] - theirs["copy"]


def upload_seconds(build: Path, array: Any) -> float:
    library = ctypes.CDLL(str(build / "libgpubench.so"))
    device, card, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t(array.nbytes)

    def must(status: int) -> None:
        if status:
            library.gb_last_error.restype = ctypes.c_char_p
            raise RuntimeError(library.gb_last_error().decode())

    must(library.gb_open_gpu(0, ctypes.byref(device)))
    must(library.gb_allocate(device, GB_DEVICE, size, ctypes.byref(card)))
    source = ctypes.c_void_p(array.ctypes.data)
    seconds = median_seconds(lambda: must(library.gb_upload(device, card, source, size)))
    must(library.gb_free(device, GB_DEVICE, card))
    library.gb_close(device)
    return seconds


def host_to_host(
    inputs: list[Any], out: Any, function: Callable[[Any], Callable[..., Any]]
) -> Iterator[tuple[str, float]]:
    """From NumPy arrays into a kept NumPy output, which is the job that `gpu` does."""
    if torch := installed("torch"):
        kept, sources = torch.from_numpy(out), [torch.from_numpy(array) for array in inputs]
        in_torch = function(torch)
        yield "PyTorch", median_seconds(lambda: kept.copy_(in_torch(*(s.cuda() for s in sources))))
    if cupy := installed("cupy"):
        in_cupy = function(cupy)
        yield "CuPy", median_seconds(lambda: in_cupy(*map(cupy.asarray, inputs)).get(out=out))


def lu_peers(build: Path, case: Json) -> Iterator[tuple[str, float]]:
    n, random = int(case["size"]), np.random.default_rng(1)
    a, b = random.random((n, n)), random.random(n)
    if resident := seconds_of(case, "gpu-resident"):
        yield "resident + upload", resident + upload_seconds(build, a)
    yield from host_to_host([a, b], b.copy(), lambda peer: peer.linalg.solve)


def fft_peers(case: Json, real: bool) -> Iterator[tuple[str, float]]:
    *leading, last = map(int, case["size"].split("x"))
    values = np.random.default_rng(1).random((*leading, last if real else 2 * last), np.float32)
    out = np.ones((*leading, last // 2 + 1 if real else last), np.complex64)
    inputs = [values if real else values.view(np.complex64)]
    yield from host_to_host(inputs, out, lambda peer: peer.fft.rfftn if real else peer.fft.fftn)


def cupy_step_seconds(side: int) -> float:
    cupy, sparse = installed("cupy"), installed("cupyx.scipy.sparse")
    on_host, solvers = installed("scipy.sparse"), installed("cupyx.scipy.sparse.linalg")
    line = on_host.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    a = sparse.csr_matrix(on_host.kronsum(on_host.kronsum(line, line), line).tocsr())
    b, inverse = cupy.asarray(np.random.default_rng(1).random(side**3)), 1 / a.diagonal()
    jacobi = solvers.LinearOperator(a.shape, lambda r: inverse * r, dtype=a.dtype)

    def solve() -> None:
        solvers.cg(a, b, rtol=1e-30, maxiter=CG_STEPS, M=jacobi)
        cupy.cuda.runtime.deviceSynchronize()

    return median_seconds(solve) / CG_STEPS


def matches(build: Path, case: Json, machine: Json) -> Iterator[Match]:
    workload, precision, size, *options = case["id"].split("/")
    kind, is_cube = "/".join([workload, precision, *options]), size.isdigit()
    jobs = {"solve/f64": "lu", "solve/f64/method=cholesky": "cholesky", "spmv/f64": "spmv"}
    gpu, resident = seconds_of(case, "gpu"), seconds_of(case, "gpu-resident")
    if kind in jobs and is_cube:
        yield from bare_loops(build, jobs[kind], case, machine)
    if kind == "solve/f64" and gpu:
        yield from (("gpu", gpu, *peer) for peer in lu_peers(build, case))
    if kind in ("fft/f32", "fft/f32/real=true") and gpu:
        yield from (("gpu", gpu, *peer) for peer in fft_peers(case, bool(options)))
    if kind == "cg/f64" and is_cube and resident and installed("cupy") and installed("scipy"):
        steps = case["timings"]["gpu-resident"]["quality"]["steps"]
        yield "a resident step", resident / steps, "CuPy", cupy_step_seconds(int(size))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=BUILD)
    options = parser.parse_args()
    print("A ratio above 1 means that the first is faster.")
    for path in options.results:
        run = json.loads(path.read_text(encoding="utf-8"))
        for case in run["cases"]:
            for name, ours, rival, theirs in matches(options.build, case, run["machine"]):
                print(
                    f"{case['id']:32} {name:15} {1e3 * ours:9.4f} ms   "
                    f"{rival:17} {1e3 * theirs:9.4f} ms   ratio {theirs / ours:.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
