"""The other measures, each as a whole call on one thread, against the library that users have."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import grakel
import numpy as np
from threadpoolctl import threadpool_limits

import graphmover as gm

from .harness import duration, header, race, ratio, row
from .peers import GRAKEL_WLOA, Peer, with_grakel, with_pot, with_wwl


def sample(name: str, count: int) -> list[gm.Graph]:
    """Graphs with isolated nodes are left out, because GraKeL's WL-OA loses those."""
    graphs = [g for g in gm.fetch_tu(name).graphs if len(np.unique(g.edges)) == g.n_nodes]
    return [graphs[k] for k in np.random.default_rng(0).permutation(len(graphs))[:count]]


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
