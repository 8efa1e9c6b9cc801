"""What users run today, set up to be as fast as it can be."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import igraph
import numpy as np
import pylmcf
from numpy.typing import NDArray
from ot.lp.emd_wrap import emd_c
from scipy import sparse

import graphmover as gm

Matrix = NDArray[np.float64]


def as_igraph(g: gm.Graph) -> Any:
    return igraph.Graph(g.n_nodes, g.edges.tolist(), vertex_attrs={"label": g.labels})


def subtree_counts(graphs: Sequence[gm.Graph], h: int) -> list[Any]:
    """Return each graph's WWLS node embeddings, as a sparse matrix."""
    bounds = np.cumsum([0] + [graph.n_nodes for graph in graphs])
    n = bounds[-1]
    edges = np.concatenate([g.edges + first for g, first in zip(graphs, bounds, strict=False)])
    arcs = sparse.csr_matrix((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
    arcs = (arcs + arcs.T).sign()
    neighbours = [nodes.tolist() for nodes in np.split(arcs.indices, arcs.indptr[1:-1])]
    labels = [label for g in graphs for label in g.labels or ()] or list(map(len, neighbours))

    known: dict[object, int] = {}
    levels = [[known.setdefault((label,), len(known)) for label in labels]]
    for _ in range(h):
        children = [sorted(levels[-1][u] for u in nodes) for nodes in neighbours]
        trees = [(label, *below) for label, below in zip(labels, children, strict=True)]
        levels.append([known.setdefault(tree, len(known)) for tree in trees])
    counts = sparse.csr_matrix((n, len(known)))
    for colours in levels:
        own = sparse.csr_matrix((np.ones(n), (np.arange(n), colours)), shape=counts.shape)
        counts = arcs @ counts + own
    return [counts[start:end] for start, end in pairwise(bounds)]


def uniform(n: int) -> NDArray[np.float64]:
    return np.full(n, 1 / n)


def pot_solver(costs: Sequence[Matrix]) -> Callable[[], list[float]]:
    """Prepare calls straight to POT's C++, past all of its Python."""
    calls = [(uniform(M.shape[0]), uniform(M.shape[1]), M, 10**9, 1) for M in costs]
    return lambda: [emd_c(*arguments)[1] for arguments in calls]


def lemon_solver(costs: Sequence[Matrix]) -> Callable[[], list[float]]:
    """Prepare calls to LEMON's network simplex through pylmcf, for whole-number costs."""

    def arrays(M: Matrix) -> list[NDArray[np.int64]]:
        n, m = M.shape
        supply, (starts, ends) = np.repeat([m, -n], [n, m]), np.divmod(np.arange(n * m), m)
        return [supply, starts, ends + n, np.full(n * m, n * m), M.ravel().astype(np.int64)]

    calls = list(map(arrays, costs))
    return lambda: [pylmcf.pylmcf_cpp.lmcf(*call) @ call[-1] / len(call[-1]) for call in calls]
