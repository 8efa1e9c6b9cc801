"""Exact transport with real costs on one thread, against POT's C++ solver."""

from __future__ import annotations

import numpy as np
import ot

import graphmover as gm

from .harness import duration, header, race, ratio, row
from .peers import Matrix, pot_solver, uniform

SHAPES = [(10, 10), (30, 30), (100, 100), (500, 500), (2000, 2000), (20, 5000), (5000, 20)]


def measure(name: str, costs: list[Matrix]) -> None:
    a, b = map(uniform, costs[0].shape)
    pot = pot_solver(costs)
    np.testing.assert_allclose(gm.ot.emd_many(costs), pot(), rtol=1e-9)
    one, many, peer, public = race(
        lambda: [gm.ot.emd(a, b, M).cost for M in costs],
        lambda: gm.ot.emd_many(costs, n_jobs=1, progress=False),
        pot,
        lambda: [ot.emd2(a, b, M, numItermax=10**9) for M in costs],
    )
    times = [duration(time / len(costs)) for time in (one, peer)]
    row(name, *times, ratio(peer, one), ratio(peer, many), ratio(public, one))


if __name__ == "__main__":
    columns = "`emd`", "POT's C++", "ratio", "ratio of `emd_many`", "`emd` against `ot.emd2`"
    header("Exact transport, one thread", "costs", *columns)
    rng = np.random.default_rng(0)
    for n, m in SHAPES:
        count = range(max(300_000 // (n * m), 1))
        measure(f"{n} x {m}, uniform", [rng.random((n, m)) for _ in count])
        measure(
            f"{n} x {m}, planar", [ot.dist(rng.random((n, 2)), rng.random((m, 2))) for _ in count]
        )
