"""Timing, datasets and Markdown tables for the benchmarks."""

from __future__ import annotations

import math
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from graphmover._extension import call

ROUNDS = 7


def race(*contestants: Callable[[], object], patience: float = 4.0) -> list[float]:
    """Return each one's best time. They take turns, so that a busy spell slows them all."""
    best, start = [math.inf] * len(contestants), time.perf_counter()
    for _ in range(ROUNDS):
        for k, contestant in enumerate(contestants):
            time.sleep(0.02)  # Lets the last contestant's threads stop spinning.
            turn = time.perf_counter()
            while (before := time.perf_counter()) - turn < 0.005:  # A quick call warms the caches.
                contestant()
                best[k] = min(best[k], time.perf_counter() - before)
        if time.perf_counter() - start > patience:
            break
    return best


def each_vector_path() -> Iterator[str]:
    """Yield one path, in a copy of this program for each path, unless GRAPHMOVER_SIMD is set."""
    if path := os.environ.get("GRAPHMOVER_SIMD"):
        yield path
        return
    for path in reversed(call("VectorPaths").split()):
        command = [sys.executable, *sys.orig_argv[1:]]
        subprocess.run(command, env=os.environ | {"GRAPHMOVER_SIMD": path}, check=True)


def peak_megabytes() -> float:
    """Return the most memory that this process has held so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def header(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds: float) -> str:
    unit, size = next(u for u in [("s", 1), ("ms", 1e-3), ("µs", 0)] if seconds >= u[1])
    value = seconds / (size or 1e-6)
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def ratio(peer: float, ours: float) -> str:
    return f"{peer / ours:,.{0 if peer >= 100 * ours else 1}f}x"
