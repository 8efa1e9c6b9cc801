"""The graph that every part of graphmover takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import check_flag, check_format, check_integer, real_array
from ._edges import distinct_edges, edge_array
from ._labels import Label, canonical_labels
from ._optional import require

MAX_NODES = 1_000_000
_FORMAT = 1


class Graph:
    """An immutable graph whose nodes are 0, 1, ..., ``n_nodes - 1``.

    Parameters
    ----------
    edges : iterable of (int, int)
        A repeated edge counts once. A self-loop makes a node its own neighbour.
    labels : sequence, optional
        A string, an integer or a tuple of them for each node. Without labels,
        measures label each node by its degree.
    n_nodes : int, optional
        By default the number of labels or feature rows, or else the highest node plus one.
    edge_labels : sequence, optional
        A label for each entry of ``edges``.
    features : array of shape (n_nodes, n_features), optional
        Real-valued attributes of the nodes.
    directed : bool, default=False
        Whether an edge leads only from its first node to its second.

    Attributes
    ----------
    edges : read-only array of shape (n_edges, 2)
        Sorted, with each edge once; the lower node comes first unless the graph is directed.
    labels, edge_labels : tuple or None
    features : read-only array or None

    Examples
    --------
    >>> Graph([(0, 1), (1, 0), (1, 2)], labels=["C", "C", "O"])
    <Graph: 3 nodes, 2 edges, labels>
    """

    __slots__ = ("directed", "edge_labels", "edges", "features", "labels", "n_nodes")

    n_nodes: int
    edges: NDArray[np.int32]
    labels: tuple[Label, ...] | None
    edge_labels: tuple[Label, ...] | None
    features: NDArray[np.float64] | None
    directed: bool

    def __init__(
        self,
        edges: Iterable[Any] = (),
        labels: Iterable[Any] | None = None,
        *,
        n_nodes: int | None = None,
        edge_labels: Iterable[Any] | None = None,
        features: ArrayLike | None = None,
        directed: bool = False,
    ) -> None:
        directed = check_flag("directed", directed)
        pairs = edge_array(edges)
        labels = None if labels is None else canonical_labels("labels", labels)
        features = None if features is None else feature_matrix(features)
        n_nodes = _count_nodes(n_nodes, pairs, labels, features)
        distinct, first, inverse = distinct_edges(pairs, directed)
        if edge_labels is not None:
            edge_labels = _one_label_an_edge(edge_labels, pairs, first, inverse)
        self._fill(n_nodes, distinct, labels, edge_labels, features, directed)

    def _fill(
        self,
        n_nodes: int,
        edges: NDArray[np.int32],
        labels: tuple[Label, ...] | None,
        edge_labels: tuple[Label, ...] | None,
        features: NDArray[np.float64] | None,
        directed: bool,
    ) -> Graph:
        edges.setflags(write=False)
        if features is not None:
            features.setflags(write=False)
        _set_nodes(self, n_nodes)
        _set_edges(self, edges)
        _set_labels(self, labels)
        _set_edge_labels(self, edge_labels)
        _set_features(self, features)
        _set_directed(self, directed)
        return self

    @property
    def n_edges(self) -> int:
        return len(self.edges)

    def to_networkx(self) -> Any:
        """Return a networkx graph, with any labels and features as "label" and "features"."""
        networkx = require("networkx")
        graph = networkx.empty_graph(self.n_nodes, networkx.DiGraph if self.directed else None)
        edges = list(map(tuple, self.edges.tolist()))
        graph.add_edges_from(edges)
        networkx.set_edge_attributes(
            graph, dict(zip(edges, self.edge_labels or (), strict=False)), "label"
        )
        networkx.set_node_attributes(graph, dict(enumerate(self.labels or ())), "label")
        if self.features is not None:
            networkx.set_node_attributes(graph, dict(enumerate(self.features.copy())), "features")
        return graph

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Graph cannot be changed; make a new one to set {name}")

    def __eq__(self, other: object) -> bool:
        """Compare node by node; this is no test of isomorphism."""
        if not isinstance(other, Graph):
            return NotImplemented
        return self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[object, ...]:
        features = None if self.features is None else tuple(self.features.ravel().tolist())
        edges = self.edges.tobytes()
        return self.n_nodes, edges, self.labels, self.edge_labels, features, self.directed

    def __repr__(self) -> str:
        facts = [count_of(self.n_nodes, "node"), count_of(self.n_edges, "edge")]
        facts += ["directed"] * self.directed + ["labels"] * (self.labels is not None)
        facts += ["edge labels"] * (self.edge_labels is not None)
        if self.features is not None:
            facts.append(count_of(self.features.shape[1], "feature"))
        return f"<Graph: {', '.join(facts)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _FORMAT} | {name: getattr(self, name) for name in Graph.__slots__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(self, state, _FORMAT)
        self._fill(**{name: state[name] for name in Graph.__slots__})


# The quickest way past Graph.__setattr__, which matters to a million small graphs.
_set_directed, _set_edge_labels, _set_edges, _set_features, _set_labels, _set_nodes = (
    vars(Graph)[name].__set__ for name in Graph.__slots__
)


def trusted_graph(
    n_nodes: int,
    edges: NDArray[np.int32],
    labels: tuple[Label, ...] | None = None,
    edge_labels: tuple[Label, ...] | None = None,
    features: NDArray[np.float64] | None = None,
    directed: bool = False,
) -> Graph:
    """Make a Graph of parts that are valid, canonical and nobody else's, as readers have."""
    return object.__new__(Graph)._fill(n_nodes, edges, labels, edge_labels, features, directed)


def count_of(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def feature_matrix(features: ArrayLike) -> NDArray[np.float64]:
    matrix = real_array("features", features).copy()
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise ValueError(f"features must have one row for each node, not shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        node, column = np.argwhere(~np.isfinite(matrix))[0]
        raise ValueError(f"features[{node}, {column}] is {matrix[node, column]}; it must be finite")
    return matrix


def _count_nodes(
    n_nodes: int | None,
    edges: NDArray[Any],
    labels: tuple[Label, ...] | None,
    features: NDArray[np.float64] | None,
) -> int:
    lowest, highest = (int(edges.min()), int(edges.max())) if len(edges) else (0, -1)
    rows = {"labels": labels, "rows of features": features}
    counts = {name: len(values) for name, values in rows.items() if values is not None}
    if n_nodes is None:
        n_nodes = next(iter(counts.values()), max(highest + 1, 0))
    n_nodes = check_integer("the number of nodes", n_nodes, 0, MAX_NODES)
    for name, count in counts.items():
        if count != n_nodes:
            raise ValueError(f"there are {count} {name} for {count_of(n_nodes, 'node')}")
    if lowest < 0 or highest >= n_nodes:
        source = f" and as many {next(iter(counts))}" if counts else ""
        raise ValueError(
            f"an edge ends at node {lowest if lowest < 0 else highest}, which is out of range: "
            f"the graph has {count_of(n_nodes, 'node')}{source}, numbered from 0"
        )
    return n_nodes


def _one_label_an_edge(
    edge_labels: Iterable[Any],
    edges: NDArray[Any],
    first: NDArray[np.intp],
    inverse: NDArray[np.intp],
) -> tuple[Label, ...]:
    listed = canonical_labels("edge_labels", edge_labels)
    if len(listed) != len(edges):
        raise ValueError(f"there are {len(listed)} edge_labels for {count_of(len(edges), 'edge')}")
    kept = tuple(listed[row] for row in first.tolist())
    if len(kept) < len(listed):
        for row, edge in enumerate(inverse.tolist()):
            if listed[row] != kept[edge]:
                raise ValueError(
                    f"edge {tuple(edges[row].tolist())} is listed with two labels, "
                    f"{kept[edge]!r} and {listed[row]!r}"
                )
    return kept
