"""The float32 matrix product on one thread, against NumPy's BLAS on the same instruction set."""

from __future__ import annotations

import os
import re
import subprocess
import sys

from graphmover._extension import call

from .harness import header, row

NUMPY = """
import sys, timeit, numpy as np, threadpoolctl
m, k, n = map(int, sys.argv[1].split("x"))
a, b, c = (np.random.default_rng(0).random(shape, "f") for shape in [(m, k), (k, n), (m, n)])
best = min(timeit.repeat(lambda: np.matmul(a, b, out=c), number=100, repeat=9)) / 100
print(2 * m * k * n / best / 1e9, threadpoolctl.threadpool_info()[0].get("architecture"))
"""


def output(*command: str, **settings: str) -> str:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
    return subprocess.check_output(command, env=clean | settings, text=True)


def measure(path: str) -> None:
    go = ["go", "test", "-run=^$", "-bench=Product", "-benchtime=100x", "-count=9"]
    timings = output(*go, "./gocore/internal/vec", GRAPHMOVER_SIMD=path)
    best: dict[str, float] = {}
    for shape, nanoseconds in re.findall(r"Product/(\w+)\S*\s+\d+\s+([\d.]+) ns", timings):
        m, k, n = map(int, shape.split("x"))
        best[shape] = max(best.get(shape, 0), 2 * m * k * n / float(nanoseconds))
    blas = {"OPENBLAS_NUM_THREADS": "1"} | (
        {"OPENBLAS_CORETYPE": "Haswell"} if path == "avx2" else {}
    )
    for shape, ours in best.items():
        peer, kernel = output(sys.executable, "-c", NUMPY, shape, **blas).split()
        row(
            path, shape, f"{ours:.0f}", f"{float(peer):.0f} ({kernel})", f"{ours / float(peer):.0%}"
        )


if __name__ == "__main__":
    header("float32 products, in GFLOP/s", "path", "shape", "ours", "NumPy", "ratio")
    for path in call("VectorPaths").split()[:0:-1]:
        measure(path)
