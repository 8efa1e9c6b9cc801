"""The whole WWLS job on one thread, against solvers that are handed their cost matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
import ot
from sklearn.metrics.pairwise import manhattan_distances
from threadpoolctl import threadpool_limits

import graphmover as gm

from .harness import duration, each_vector_path, header, race, ratio, row
from .peers import lemon_solver, pot_solver
from .script import subtree_counts

# The dataset, h, and how many pairs the peers solve.
JOBS = [
    ("MUTAG", 2, 5000),
    ("PTC_MR", 3, 5000),
    ("BZR", 3, 5000),
    ("ENZYMES", 3, 5000),
    ("PROTEINS", 2, 15000),
    ("IMDB-BINARY", 2, 10000),
    ("NCI1", 3, 10000),
    ("FIRSTMM_DB", 2, 28),
    ("FIRSTMM_DB", 7, 28),
]


def measure(name: str, h: int, n_pairs: int) -> None:
    graphs = gm.fetch_tu(name).graphs
    rng = np.random.default_rng(0)
    if (
        name == "FIRSTMM_DB"
    ):  # Sizes vary too much to sample pairs, so everyone solves all of a few.
        by_size = sorted((g for g in graphs if g.n_nodes >= 300), key=lambda g: g.n_nodes)
        graphs = [by_size[int(k)] for k in np.linspace(0, len(by_size) - 1, 8)]
    every_pair = np.column_stack(np.triu_indices(len(graphs), 1))
    pairs = every_pair[rng.choice(len(every_pair), n_pairs, replace=False)]
    points = subtree_counts(graphs, h)
    costs = [manhattan_distances(points[i], points[j]) for i, j in pairs]
    few = max(n_pairs // 5, 28)
    pot, lemon = pot_solver(costs), lemon_solver(costs[:few])

    wwls = gm.WWLS(h=h, n_jobs=1, progress=False)
    results: dict[str, Any] = {}
    ours, *peers = race(
        lambda: results.update(ours=wwls.distances(graphs)[tuple(pairs.T)]),
        lambda: results.update(pot=pot()),
        lambda: results.update(lemon=lemon()),
        lambda: [
            ot.emd2([], [], manhattan_distances(points[i], points[j]), numItermax=10**9)
            for i, j in pairs[:few]
        ],
    )
    np.testing.assert_allclose(results["ours"], results["pot"], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(results["ours"][:few], results["lemon"], rtol=1e-9)
    per_pair = ours / len(every_pair)
    times = [total / count for total, count in zip(peers, (n_pairs, few, few), strict=True)]
    cells = [f"{duration(time)}, {ratio(time, per_pair)}" for time in times]
    row(f"{name}, {h}", duration(ours), duration(per_pair), *cells)


if __name__ == "__main__":
    for path in each_vector_path():
        columns = "dataset, h", "whole job", "a pair", "POT's C++", "pylmcf", "scikit-learn + POT"
        header(f"WWLS, one thread, {path}", *columns)
        with threadpool_limits(1):
            for job in JOBS:
                measure(*job)
