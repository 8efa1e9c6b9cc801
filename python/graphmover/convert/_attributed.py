"""Reads the libraries whose nodes and edges carry named attributes: networkx and igraph."""

from __future__ import annotations

from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from ._parts import Column, Options, Parts


def read_networkx(graph: Any, options: Options) -> Parts:
    if not graph:
        return Parts(0, (), (), graph.is_directed())
    number = dict(zip(graph, count(), strict=False))
    tails, heads, edges = [], [], []
    directed, multiple = graph.is_directed(), graph.is_multigraph()
    for node, neighbours in graph.adjacency():
        tail = number[node]
        for neighbour, data in neighbours.items():
            head = number[neighbour]
            if directed or tail <= head:
                for edge in data.values() if multiple else (data,):
                    tails.append(tail)
                    heads.append(head)
                    edges.append(edge)
    nodes = list(map(itemgetter(1), graph.nodes(data=True)))
    attributes, column = set(chain.from_iterable(nodes)), _column_of(nodes)
    return Parts(
        len(nodes),
        tails,
        heads,
        directed,
        options.labels(attributes, column),
        options.features(attributes, column),
        options.edge_labels(set(chain.from_iterable(edges)), _column_of(edges)) if edges else None,
    )


def _column_of(records: list[dict[str, Any]]) -> Column:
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
