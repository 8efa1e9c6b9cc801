"""The other measures, each as a whole call on one thread, against the library that users have."""

from __future__ import annotations

import contextlib
import io
import warnings
from collections.abc import Callable
from typing import Any

import grakel
import numpy as np
import ot
import wwl
from threadpoolctl import threadpool_limits

import graphmover as gm

from .harness import duration, header, race, ratio, row
from .peers import as_igraph

Peer = Callable[[], Any]
GRAKEL_WLOA = grakel.WeisfeilerLehmanOptimalAssignment


def sample(name: str, count: int) -> list[gm.Graph]:
    """Graphs with isolated nodes are left out, because GraKeL's WL-OA loses those."""
    graphs = [g for g in gm.fetch_tu(name).graphs if len(np.unique(g.edges)) == g.n_nodes]
    return [graphs[k] for k in np.random.default_rng(0).permutation(len(graphs))[:count]]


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


def compare(measure: Any, name: str, count: int, prepare: Callable[[list[gm.Graph]], Peer]) -> None:
    graphs, title = sample(name, count), repr(measure)
    measure.set_params(n_jobs=1, progress=False)
    ours, peer = measure.distances if hasattr(measure, "gamma") else measure.kernel, prepare(graphs)
    results: dict[str, Any] = {}
    times = race(lambda: results.update(ours=ours(graphs)), lambda: results.update(peer=peer()))
    own, theirs = (results[who][np.triu_indices(len(graphs), 1)] for who in ("ours", "peer"))
    if isinstance(measure, gm.FGW):
        change = own[theirs > 1e-9] / theirs[theirs > 1e-9] - 1
        values = f"{np.mean(change < -1e-6):.0%} lower, {np.mean(change > 1e-6):.0%} higher"
        values += f", mean {change.mean():+.1%}"
    else:
        if getattr(measure, "use_labels", False):  # GraKeL also counts unlike nodes, as walks of 0.
            labels = [np.array(graph.labels) for graph in graphs]
            pairs = zip(*np.triu_indices(len(graphs), 1), strict=True)
            theirs -= [np.not_equal.outer(labels[i], labels[j]).sum() for i, j in pairs]
        values = f"within {np.max(np.abs(own - theirs) / np.maximum(theirs, 1)):.0e}"
    row(title, f"{name}, {len(graphs)}", *map(duration, times), ratio(times[1], times[0]), values)


def main() -> None:
    header("Other measures, one thread", "measure", "graphs", "ours", "peer", "ratio", "values")
    for name, many, few in ("MUTAG", 188, 40), ("PROTEINS", 600, 25), ("NCI1", 2000, 30):
        compare(gm.WLSubtree(), name, many, lambda g: with_grakel(grakel.WeisfeilerLehman, g))
        compare(gm.WLOA(), name, min(many, 200), lambda g: with_grakel(GRAKEL_WLOA, g))
        compare(gm.ShortestPath(), name, many // 2, lambda g: with_grakel(grakel.ShortestPath, g))
        compare(
            gm.RandomWalk(), name, 2 * few, lambda g: with_grakel(grakel.RandomWalk, g, lamda=0.01)
        )
        labelled = gm.RandomWalk(use_labels=True)
        compare(labelled, name, few, lambda g: with_grakel(grakel.RandomWalkLabeled, g, lamda=0.01))
        compare(gm.WWL(), name, 3 * few, lambda g: with_wwl(g, features=False))
        compare(gm.FGW(), name, few, with_pot)
    for name in "BZR", "ENZYMES":
        compare(gm.WWL(node_input="features"), name, 100, lambda g: with_wwl(g, features=True))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
