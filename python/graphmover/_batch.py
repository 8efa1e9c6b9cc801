"""Many graphs packed into the flat arrays that the Go core reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._labels import Label, label_name
from .graph import Graph


class Batch(NamedTuple):
    """The fields of Go's ``graph.Lists``. Fitted measures store them."""

    nodes: NDArray[np.int32]
    edges: NDArray[np.int32]
    directed: NDArray[np.bool_]
    ends: NDArray[np.int32]
    node_labels: NDArray[np.int32]
    edge_labels: NDArray[np.int32]
    names: str

    @property
    def arrays(self) -> list[NDArray[Any] | None]:
        return [
            self.nodes,
            self.edges,
            self.directed,
            self.ends,
            self.node_labels,
            self.edge_labels,
        ]

    @property
    def small(self) -> bool:
        """Whether embedding these graphs, or comparing them with as few, takes next to no time."""
        return len(self.nodes) <= 16 and len(self.ends) <= 500

    def degrees(self) -> NDArray[np.intp]:
        first_nodes = np.cumsum(self.nodes) - self.nodes
        tails, heads = (self.ends + np.repeat(first_nodes, self.edges)[:, None]).T
        both_ways = ~np.repeat(self.directed, self.edges) & (tails != heads)
        return np.bincount(np.concatenate([tails, heads[both_ways]]), minlength=self.nodes.sum())

    def check_comparable(self, other: Batch, other_name: str) -> None:
        """Refuse to compare labels on one side with degrees on the other."""
        labelled = len(self.node_labels) > 0
        if labelled != (len(other.node_labels) > 0) and self.nodes.any() and other.nodes.any():
            raise ValueError(
                f"graph {np.flatnonzero(self.nodes)[0]} has {'' if labelled else 'no '}labels, "
                f"unlike {other_name}; label all graphs or none"
            )


def pack(graphs: list[Graph], *, use_edge_labels: bool) -> Batch:
    check_all_or_none_labelled(graphs)
    codes: defaultdict[Label, int] = defaultdict(count().__next__)

    def encode(labels: Iterable[tuple[Label, ...] | None]) -> NDArray[np.int32]:
        every_label = chain.from_iterable(filter(None, labels))
        return np.fromiter(map(codes.__getitem__, every_label), np.int32)

    if use_edge_labels:
        for index, graph in enumerate(graphs):
            if graph.edge_labels is None and graph.n_edges:
                raise ValueError(
                    f"use_edge_labels is on, but graph {index} has no edge labels; "
                    "as_graphs(graphs, edge_label=...) takes them from an attribute"
                )
    return Batch(
        nodes=np.array([graph.n_nodes for graph in graphs], np.int32),
        edges=np.array([len(graph.edges) for graph in graphs], np.int32),
        directed=np.array([graph.directed for graph in graphs], np.bool_),
        ends=np.concatenate([np.empty((0, 2), np.int32), *(graph.edges for graph in graphs)]),
        node_labels=encode(graph.labels for graph in graphs),
        edge_labels=encode(graph.edge_labels for graph in graphs if use_edge_labels),
        names="\n".join(map(label_name, codes)),
    )


def check_all_or_none_labelled(graphs: list[Graph]) -> None:
    example = {graph.labels is not None: i for i, graph in enumerate(graphs) if graph.n_nodes}
    if len(example) == 2:
        raise ValueError(
            f"graph {example[True]} has labels, but graph {example[False]} has none; "
            "label all graphs or none"
        )
