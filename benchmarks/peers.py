"""What users run today, set up to be as fast as it can be."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Any

import grakel
import numpy as np
import ot
import pylmcf
import wwl
from numpy.typing import NDArray
from ot.lp.emd_wrap import emd_c

import graphmover as gm

from .forms import as_igraph

Matrix = NDArray[np.float64]
Peer = Callable[[], Any]
GRAKEL_WLOA = grakel.WeisfeilerLehmanOptimalAssignment


def uniform(n: int) -> NDArray[np.float64]:
    return np.full(n, 1 / n)


def pot_solver(costs: Sequence[Matrix]) -> Callable[[], list[float]]:
    """Prepare calls straight to POT's C++, past all of its Python."""
    calls = [(uniform(M.shape[0]), uniform(M.shape[1]), M, 10**9, 1) for M in costs]
    return lambda: [emd_c(*arguments)[1] for arguments in calls]


def pot_sinkhorn(costs: Sequence[Matrix]) -> Callable[[], list[float]]:
    """Prepare POT's plain iteration, at the weight and the tolerance that WWLS uses."""
    calls = [(uniform(M.shape[0]), uniform(M.shape[1]), M, 1.0) for M in costs]
    return lambda: [ot.sinkhorn2(*arguments, stopThr=1e-9) for arguments in calls]


def lemon_solver(costs: Sequence[Matrix]) -> Callable[[], list[float]]:
    """Prepare calls to LEMON's network simplex through pylmcf, for whole-number costs."""

    def arrays(M: Matrix) -> list[NDArray[np.int64]]:
        n, m = M.shape
        supply, (starts, ends) = np.repeat([m, -n], [n, m]), np.divmod(np.arange(n * m), m)
        return [supply, starts, ends + n, np.full(n * m, n * m), M.ravel().astype(np.int64)]

    calls = list(map(arrays, costs))
    return lambda: [pylmcf.pylmcf_cpp.lmcf(*call) @ call[-1] / len(call[-1]) for call in calls]


def with_grakel(kind: Any, graphs: list[gm.Graph], **parameters: object) -> Peer:
    """GraKeL's WL kernels are quickest from lists of neighbours, and the others from matrices."""
    walks = "Weisfeiler" not in kind.__name__
    inputs = [
        [
            np.array(g.get_adjacency().data) if walks else dict(enumerate(g.get_adjlist())),
            dict(enumerate(g.vs["label"])),
        ]
        for g in map(as_igraph, graphs)
    ]
    return lambda: kind(**parameters).fit_transform(inputs)


def with_wwl(graphs: list[gm.Graph], *, features: bool) -> Peer:
    converted = list(map(as_igraph, graphs))
    # Its own preparation fails on graphs of different sizes in current NumPy; ours is not timed.
    parts = None, [np.array(g.get_adjacency().data) for g in converted], [g.n_nodes for g in graphs]
    wwl.ContinuousWeisfeilerLehman._preprocess_graphs = lambda *_: parts
    node_features = [graph.features for graph in graphs] if features else None

    def run() -> Any:
        with contextlib.redirect_stdout(io.StringIO()):
            return wwl.pairwise_wasserstein_distance(converted, node_features)

    return run


def with_pot(graphs: list[gm.Graph]) -> Peer:
    """Its shortest paths are not timed."""
    paths = [np.array(g.distances()) for g in map(as_igraph, graphs)]
    paths = [np.where(np.isinf(C), C[np.isfinite(C)].max() + 1, C).astype(float) for C in paths]

    def run() -> Any:
        D = np.zeros((len(graphs), len(graphs)))
        for i, j in zip(*np.triu_indices(len(graphs), 1), strict=True):
            M = 1.0 * np.not_equal.outer(np.array(graphs[i].labels), np.array(graphs[j].labels))
            D[i, j] = ot.gromov.fused_gromov_wasserstein2(M, paths[i], paths[j], symmetric=True)
        return D

    return run
