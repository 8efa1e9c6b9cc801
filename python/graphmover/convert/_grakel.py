"""Reads GraKeL's forms: ``[graph, node labels, edge labels]``, and its ``Graph``."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from scipy import sparse

from .._labels import canonical_labels, in_key_order
from ..graph import count_of, feature_matrix
from ._matrices import read_dense, read_sparse
from ._parts import Options, Parts


def read_grakel(graph: Any, options: Options) -> Parts:
    # Its getters change the graph's format, so read the attributes.
    if getattr(graph, "adjacency_matrix", None) is not None:
        given = ["adjacency_matrix", "index_node_labels", "index_edge_labels"]
    else:
        given = ["edge_dictionary", "node_labels", "edge_labels"]
    structure, labels, edge_labels = (getattr(graph, name, None) for name in given)
    return _read(structure, labels or None, edge_labels or None, options)


def read_sequence(items: Sequence[Any], options: Options) -> Parts:
    if len(items) and _is_numbers(items[0]):
        if isinstance(items[0], tuple):
            raise TypeError("it is a list of edges; make a graph of it with Graph(edges)")
        return read_dense(items, options)
    if not 1 <= len(items) <= 3 or isinstance(items[0], str) or not _has_length(items[0]):
        raise TypeError("a list must be an adjacency matrix, or GraKeL's [graph, labels]")
    structure, labels, edge_labels = [*items, None, None][:3]
    if labels is not None and not _has_length(labels):
        raise TypeError("it must be a graph alone, without its target")
    return _read(structure, labels, edge_labels, options)


def _has_length(value: object) -> bool:
    return isinstance(value, Collection) or sparse.issparse(value)


def _is_numbers(row: Any) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim == 1 and row.dtype.kind != "O"
    return isinstance(row, list | tuple) and len(row) > 0 and isinstance(row[0], numbers.Number)


def _read(structure: Any, labels: Any, edge_labels: Any, options: Options) -> Parts:
    if isinstance(labels, Mapping) and not labels:
        labels = None
    options.refuse_names(besides="weight")
    names: Sequence[Any]
    if _is_matrix(structure):
        parts = (read_sparse if sparse.issparse(structure) else read_dense)(structure, options)
        names = range(parts.n_nodes)
        labels = in_key_order("labels", labels) if isinstance(labels, Mapping) else labels
    else:
        if labels is not None and not isinstance(labels, Mapping):
            labels = dict(enumerate(labels))
        parts, names = _read_named(structure, labels)
        labels = None if labels is None else list(labels.values())
    if labels is not None:
        if len(labels) != parts.n_nodes:
            raise ValueError(f"it has {len(labels)} labels for {count_of(parts.n_nodes, 'node')}")
        if len(labels) and _is_real_vector(next(iter(labels))):  # GraKeL's attributes.
            parts = parts._replace(features=feature_matrix(labels))
        elif options.node_label != "degree":
            parts = parts._replace(labels=canonical_labels("labels", labels))
    if isinstance(edge_labels, Mapping) and edge_labels:
        pairs = ((names[u], names[v]) for u, v in zip(parts.tails, parts.heads, strict=True))
        listed = [edge_labels.get(pair, edge_labels.get(pair[::-1])) for pair in pairs]
        parts = parts._replace(edge_labels=options.edge_labels(["label"], lambda _: listed))
    return parts


def _is_matrix(structure: Any) -> bool:
    if isinstance(structure, list):
        return bool(structure) and isinstance(structure[0], list)
    return hasattr(structure, "shape")


def _is_real_vector(label: object) -> bool:
    return isinstance(label, list | tuple | np.ndarray) and np.asarray(label).dtype.kind == "f"


def _linked(others: Any) -> Any:
    """As in a matrix, a weight of 0 is no edge."""
    return [key for key in others if others[key] != 0] if isinstance(others, Mapping) else others


def _read_named(structure: Any, labels: Mapping[Any, Any] | None) -> tuple[Parts, list[Any]]:
    """Read edges as tuples or as keys, or else a mapping from each node to its neighbours."""
    nodes: Iterable[Any] = ()
    directed: bool | None = False
    if isinstance(structure, Mapping) and all(map(_has_length, structure.values())):
        nodes, directed = structure, None
        structure = [(u, v) for u, others in structure.items() for v in _linked(others)]
    elif isinstance(structure, Mapping):
        structure = _linked(structure)
    if not all(isinstance(edge, tuple) and len(edge) in (2, 3) for edge in structure):
        raise TypeError("its edges must be tuples of two nodes, perhaps with a weight")
    tails, heads = [edge[0] for edge in structure], [edge[1] for edge in structure]
    mentioned = dict.fromkeys(chain(nodes, tails, heads))
    number = dict(zip(mentioned if labels is None else labels, count(), strict=False))
    for node in mentioned.keys() - number.keys():
        raise ValueError(f"node {node!r} has no label; the labels' keys start {[*number][:3]}")
    ends = ([number[node] for node in side] for side in (tails, heads))
    return Parts(len(number), next(ends), next(ends), directed), list(number)
