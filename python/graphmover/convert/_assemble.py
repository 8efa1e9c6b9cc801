"""Makes graphs of many `Parts` at once, since a NumPy call costs more than one molecule's edges."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._edges import distinct_edges, split_edges
from ..graph import Graph, count_of, trusted_graph
from ._parts import Labels, Options, Parts

Place = Callable[[int], str]  # Says where a graph came from, for an error.


def assemble(parts: list[Parts], options: Options, place: Place) -> list[Graph]:
    sizes, tails, heads, claims, labels, features, _ = zip(*parts, strict=True)
    counts = list(map(len, tails))
    owners, first_nodes = np.repeat(np.arange(len(parts)), counts), np.cumsum(sizes) - sizes
    arcs = np.empty((2, len(owners)), np.int64)
    np.concatenate(tails, out=arcs[0], casting="unsafe")
    np.concatenate(heads, out=arcs[1], casting="unsafe")
    if (outside := arcs.view(np.uint64) >= np.repeat(np.uint64(sizes), counts)).any():
        g = owners[outside.nonzero()[1][0]]
        raise ValueError(
            f"{place(g)}: an edge ends at node {arcs[outside][0]}, "
            f"but the graph has {count_of(sizes[g], 'node')}"
        )

    wanted = options.directed
    directed = [wanted is not False and bool(wanted if c is None else c) for c in claims]
    arcs += np.repeat(first_nodes, counts)
    edges, first, inverse = distinct_edges(arcs.T, np.repeat(directed, counts))
    if wanted is None and None in claims:
        unsure = np.repeat([claim is None for claim in claims], counts)
        for arc in np.flatnonzero(unsure & ~_both_ways(arcs, inverse, len(edges)))[:1]:
            tail, head = arcs[:, arc] - first_nodes[owners[arc]]
            raise ValueError(
                f"{place(owners[arc])}: it leads from node {tail} to node {head} but not back; say "
                "which you mean with as_graphs(graphs, directed=True) or directed=False"
            )

    spans = split_edges(edges, np.array(sizes))
    kept, clashes = _one_label_an_edge(parts, first, inverse)
    if options.edge_label is not None and clashes.any():
        raise ValueError(f"{place(owners[clashes][0])}: it lists one edge with two labels")
    clashing = set(owners[clashes].tolist())
    edge_labels: list[Labels] = [
        None if part.edge_labels is None or g in clashing else kept[span]
        for g, (part, span) in enumerate(zip(parts, spans, strict=True))
    ]
    lists = map(edges.__getitem__, spans)
    return list(map(trusted_graph, sizes, lists, labels, edge_labels, features, directed))


def _both_ways(arcs: NDArray[np.int64], edge_of: NDArray[np.intp], n_edges: int) -> NDArray[Any]:
    """Tell for each arc whether its reverse is listed too."""
    up, down = np.zeros((2, n_edges), bool)
    up[edge_of[arcs[0] <= arcs[1]]] = down[edge_of[arcs[0] >= arcs[1]]] = True
    return np.asarray((up & down)[edge_of])


def _one_label_an_edge(
    parts: list[Parts], first: NDArray[np.intp], edge_of: NDArray[np.intp]
) -> tuple[tuple[Any, ...], NDArray[np.bool_]]:
    """Return the label of each distinct edge, and which arcs have another."""
    if not any(part.edge_labels for part in parts):
        return (), np.zeros(len(edge_of), bool)
    listed = chain.from_iterable(p.edge_labels or repeat(None, len(p.tails)) for p in parts)
    labels = np.fromiter(listed, object, len(edge_of))
    kept = labels[first]
    return tuple(kept.tolist()), labels != kept[edge_of]
