"""Reads the text format of the TUDataset collection."""

from __future__ import annotations

import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._edges import distinct_edges, split_edges
from .._labels import Label
from ..graph import MAX_NODES, trusted_graph
from ._table import Table
from ._tu_files import TUFiles, open_tu
from .dataset import Dataset

# An id with no nodes still makes a graph, so a mistyped one must not make billions.
MAX_EMPTY_GRAPHS = 1_000_000


def read_tu(path: str | os.PathLike[str]) -> Dataset:
    """Read a dataset in the TU format from a folder, or a zip or tar archive.

    Node and edge labels become ``labels`` and ``edge_labels``, as tuples if they have
    several columns, and node attributes become ``features``. The target is the graph
    labels or, failing those, the graph attributes. Edges are undirected. A graph id
    that no node has gives a graph with no nodes.

    Raises
    ------
    ValueError
        If the files contradict each other or the format. It names the file and the line.
    """
    with open_tu(Path(path).expanduser()) as files:
        graph_of, sizes = _read_membership(files.required("graph_indicator"))
        # Renumber the nodes graph by graph; the file need not list them so.
        order = np.argsort(graph_of, kind="stable")
        edges, edge_labels = _read_edges(files, graph_of, rank=np.argsort(order))
        labels = _read_node_labels(files, order)
        features = _read_features(files, order)
        target = _read_target(files, len(sizes))

    node_bounds, spans = [0, *np.cumsum(sizes).tolist()], split_edges(edges, sizes)
    graphs = [
        trusted_graph(
            end - start,
            edges[span],
            labels=None if labels is None else labels[start:end],
            edge_labels=None if edge_labels is None else edge_labels[span],
            features=None if features is None else features[start:end],
        )
        for (start, end), span in zip(pairwise(node_bounds), spans, strict=True)
    ]
    return Dataset(graphs, target, files.name)


def _read_membership(table: Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each node's graph, from 0, and each graph's number of nodes."""
    graph_of = table.integers(columns=1)[:, 0] - 1
    if len(table) == 0:
        table.fail(0, "it lists no nodes")
    table.require(graph_of >= 0, "graph ids start at 1, but this is {}")
    table.require(
        graph_of < len(table) + MAX_EMPTY_GRAPHS,
        f"graph id {{}} would leave over {MAX_EMPTY_GRAPHS:,} graphs without nodes",
    )
    sizes = np.bincount(graph_of)
    table.require(sizes[graph_of] <= MAX_NODES, f"graph {{}} has over {MAX_NODES:,} nodes")
    return graph_of, sizes


def _read_edges(
    files: TUFiles, graph_of: NDArray[np.int64], rank: NDArray[np.intp]
) -> tuple[NDArray[np.int32], tuple[Label, ...] | None]:
    table = files.required("A")
    arcs = table.integers(columns=2) - 1
    table.require(
        (arcs >= 0) & (arcs < len(graph_of)), f"node {{}} is not among nodes 1 to {len(graph_of)}"
    )
    table.require(
        graph_of[arcs[:, 0]] == graph_of[arcs[:, 1]], "the edge from node {} joins two graphs"
    )
    edges, first, inverse = distinct_edges(rank[arcs], directed=False)
    label_table = files.optional("edge_labels")
    if label_table is None:
        return edges, None
    label_table.require_rows(len(arcs), "edges")
    labels = label_table.integers()
    label_table.require(
        labels == labels[first][inverse], "{} is not the label that this edge has further up"
    )
    return edges, _as_labels(labels[first])


def _read_node_labels(files: TUFiles, order: NDArray[np.intp]) -> tuple[Label, ...] | None:
    table = files.optional("node_labels")
    if table is None:
        return None
    table.require_rows(len(order), "nodes")
    return _as_labels(table.integers()[order])


def _as_labels(rows: NDArray[np.int64]) -> tuple[Label, ...]:
    return tuple(rows[:, 0].tolist() if rows.shape[1] == 1 else map(tuple, rows.tolist()))


def _read_features(files: TUFiles, order: NDArray[np.intp]) -> NDArray[np.float64] | None:
    table = files.optional("node_attributes")
    if table is None:
        return None
    table.require_rows(len(order), "nodes")
    table.require(np.isfinite(table.values), "an attribute is {}, and must be finite")
    return table.values[order]


def _read_target(files: TUFiles, n_graphs: int) -> NDArray[Any] | None:
    for part in "graph_labels", "graph_attributes":
        if (table := files.optional(part)) is not None:
            table.require_rows(n_graphs, "graphs")
            classes = part == "graph_labels" and table.whole().all()
            target = table.integers() if classes else table.values
            return target[:, 0] if target.shape[1] == 1 else target
    return None
