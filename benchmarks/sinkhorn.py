"""Sinkhorn on one thread, against the faster of POT's loop and its batch solver."""

from __future__ import annotations

import warnings

import numpy as np
import ot
from threadpoolctl import threadpool_limits

import graphmover as gm

from .harness import duration, header, race, ratio, row
from .peers import uniform


def measure(count: int, n: int, reg: float, n_iter: int | None) -> None:
    rng, w = np.random.default_rng(0), uniform(n)
    costs = np.array([ot.dist(rng.random((n, 2)), rng.random((n, 2))) for _ in range(count)])
    # POT stops on an L2 error, so at the same figure it is let off more lightly than we are.
    limit, tol = n_iter or 10**5, 0 if n_iter else 1e-9

    def ours() -> object:
        return gm.ot.sinkhorn_many(costs, reg, n_jobs=1, n_iter=n_iter, progress=False)

    def loop() -> object:
        return [ot.sinkhorn2(w, w, M, reg, numItermax=limit, stopThr=tol) for M in costs]

    def batch() -> object:
        return ot.solve_batch(costs, reg, max_iter=limit, tol=tol, method="sinkhorn").value_linear

    np.testing.assert_allclose(np.array(ours()), np.array(loop()), rtol=1e-6)
    own, *peers = race(ours, loop, batch)
    cells = [duration(time / count) for time in (own, *peers)]
    row(f"{count} of {n} x {n}", reg, n_iter or "to 1e-9", *cells, ratio(min(peers), own))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Sinkhorn did not converge")
    columns = "reg", "iterations", "ours", "POT's loop", "POT's batch", "ratio"
    header("Sinkhorn, one thread, for each problem", "problems", *columns)
    with threadpool_limits(1):
        for count, n in (300, 30), (1, 1000):
            for reg, n_iter in (0.1, None), (0.02, None), (0.02, 100):
                measure(count, n, reg, n_iter)
