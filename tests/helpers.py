"""Graphs to test with, and a way to run a script in a fresh interpreter."""

import itertools
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import graphmover as gm

MEASURES = [
    gm.WWLS(),
    gm.WWLS(solver="sinkhorn"),
    gm.WWLS(solver="mean", use_edge_labels=True),
    gm.WWLS(feature_weight=1, use_edge_labels=True),
    gm.WWL(),
    gm.WWL(node_input="features"),
    gm.FGW(),
    gm.FGW(node_input="features"),
    gm.WLSubtree(),
    gm.WLSubtree(normalize=True),
    gm.WLOA(normalize=True),
    gm.ShortestPath(),
    gm.RandomWalk(),
    gm.RandomWalk(use_labels=True, normalize=True),
]


def chain(atoms, **keywords):
    return gm.Graph(itertools.pairwise(range(len(atoms))), list(atoms), **keywords)


def clique(n, tail=0):
    edges = [*itertools.combinations(range(n), 2), *itertools.pairwise(range(n - 1, n + tail))]
    return gm.Graph(edges, ["C"] * (n + tail))


def random_graph(rng, n, *, labels=3, degree=2.5, directed=False, features=0):
    """Self-loops and isolated nodes occur. With ``labels=0`` the graph has none."""
    cells = rng.random((n, n)) < degree / max(n, 1)
    edges = np.argwhere(cells if directed else np.triu(cells))
    return gm.Graph(
        edges,
        rng.integers(labels, size=n) if labels else None,
        n_nodes=n,
        edge_labels=rng.integers(2, size=len(edges)),
        features=rng.normal(5, 3, (n, features)) if features else None,
        directed=directed,
    )


def random_graphs(seed, count, largest=12, **keywords):
    rng = np.random.default_rng(seed)
    return [random_graph(rng, rng.integers(largest + 1), **keywords) for _ in range(count)]


def renumbered(graph, rng):
    new = rng.permutation(graph.n_nodes)
    old = np.argsort(new)
    return gm.Graph(
        new[graph.edges],
        None if graph.labels is None else [graph.labels[v] for v in old],
        n_nodes=graph.n_nodes,
        edge_labels=graph.edge_labels,
        features=None if graph.features is None else graph.features[old],
        directed=graph.directed,
    )


def run_script(source, **environment):
    """Run Python source that can import these helpers; it must succeed."""
    prelude = "import numpy as np, graphmover as gm\nfrom helpers import *\n"
    result = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(source)],
        env=os.environ | environment,
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result
