"""Seeded inputs for the benchmarks."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, pairwise

import numpy as np

import graphmover as gm

DRUGS = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "CC(C)Cc1ccc(cc1)C(C)C(=O)O",
    "CC1(C)SC2C(NC(=O)Cc3ccccc3)C(=O)N2C1C(=O)O",
    "CCN(CC)CCCC(C)Nc1ccnc2cc(Cl)ccc12",
    "Cc1ccc(NC(=O)c2ccc(CN3CCN(C)CC3)cc2)cc1Nc1nccc(n1)-c1cccnc1",
    "CC(C)c1c(C(=O)Nc2ccccc2)c(-c2ccccc2)c(-c2ccc(F)cc2)n1CCC(O)CC(O)CC(=O)O",
]


def molecule_like(n: int, seed: int = 0) -> gm.Dataset:
    """Graphs of 17 to 41 nodes, which is about NCI1's size."""
    return gm.make_motif_graphs(n, backbone=(12, 36), random_state=seed)


def _grid(n: int) -> list[tuple[int, int]]:
    side = round(n**0.5)
    return [(v, v + 1) for v in range(n - 1) if (v + 1) % side] + [
        (v, v + side) for v in range(n - side)
    ]


def _family(
    edges_of: Callable[[int], list[tuple[int, int]]], size: int, labels: int = 4
) -> list[gm.Graph]:
    """Twelve graphs of half that size to that size. With no number of labels, all differ."""
    rng = np.random.default_rng(0)
    sizes = np.linspace(size // 2, size, 12, dtype=int).tolist()
    return [gm.Graph(edges_of(n), rng.integers(labels or 2**40, size=n)) for n in sizes]


def _tree(n: int) -> list[tuple[int, int]]:
    parents = np.random.default_rng(n).integers(1, 4, n)
    return [(max(v - int(parents[v]), 0), v) for v in range(1, n)]


def odd_shapes() -> dict[str, list[gm.Graph]]:
    """Sets that nothing was tuned to."""
    return {
        "stars": _family(lambda n: [(0, v) for v in range(1, n)], 200),
        "cliques": _family(lambda n: list(combinations(range(n), 2)), 60),
        "paths": _family(lambda n: list(pairwise(range(n))), 200),
        "grids": _family(_grid, 200),
        "equal labels": _family(_tree, 100, labels=1),
        "distinct labels": _family(_tree, 100, labels=0),
        "one huge": [*molecule_like(11).graphs, gm.Graph(_tree(1000), list("CCNO" * 250))],
    }
