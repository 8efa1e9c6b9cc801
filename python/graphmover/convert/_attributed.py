"""Reads the libraries whose nodes and edges carry named attributes: networkx and igraph."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count
from typing import Any

import numpy as np

from ._parts import Column, Options, Parts


def read_networkx(graph: Any, options: Options) -> Parts:
    if not graph:
        return Parts(0, (), (), graph.is_directed())
    nodes = graph._node  # The public view of it takes longer than all the rest.
    number, directed = dict(zip(nodes, count(), strict=False)), graph.is_directed()
    tails, heads, edges = [], [], []
    for node, neighbours in graph.adjacency():
        tail = number[node]
        for neighbour in neighbours:
            head = number[neighbour]
            if tail <= head or directed:
                tails.append(tail)
                heads.append(head)
                edges.append(neighbours[neighbour])
    if graph.is_multigraph():
        copies = list(map(len, edges))
        tails, heads = np.repeat([tails, heads], copies, axis=1).tolist()
        edges = [edge for parallel in edges for edge in parallel.values()]
    attributes, column = set().union(*nodes.values()), _column_of(nodes.values())
    return Parts(
        len(nodes),
        tails,
        heads,
        directed,
        options.labels(attributes, column),
        options.features(attributes, column),
        options.edge_labels(edges[0], _column_of(edges)) if edges else None,
    )


def _column_of(records: Iterable[dict[str, Any]]) -> Column:
    return lambda name: [record.get(name) for record in records]


def read_igraph(graph: Any, options: Options) -> Parts:
    if not graph.vcount():
        return Parts(0, (), (), graph.is_directed())
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64)
    attributes, column = graph.vertex_attributes(), graph.vs.__getitem__
    if "_nx_name" in attributes and options.node_label is None:  # Left by Graph.from_networkx.
        attributes.remove("_nx_name")
    return Parts(
        graph.vcount(),
        ends[::2],
        ends[1::2],
        graph.is_directed(),
        options.labels(attributes, column),
        options.features(attributes, column),
        options.edge_labels(graph.edge_attributes(), lambda name: graph.es[name])
        if len(ends)
        else None,
    )
