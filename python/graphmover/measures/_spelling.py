"""Writes Weisfeiler-Lehman trees for people to read."""

from __future__ import annotations

import functools
import zlib
from collections import Counter

from ..graph import Graph

_LONGEST = 200


def successors(graph: Graph, *, use_edge_labels: bool = False) -> list[list[tuple[str, int]]]:
    """Return where each node's arcs lead, each after the spelling of its label."""
    arcs: list[list[tuple[str, int]]] = [[] for _ in range(graph.n_nodes)]
    for k, (u, v) in enumerate(graph.edges.tolist()):
        prefix = f"[{graph.edge_labels[k]}]" if use_edge_labels and graph.edge_labels else ""
        arcs[u].append((prefix, v))
        if not graph.directed and u != v:
            arcs[v].append((prefix, u))
    return arcs


class Speller:
    """Spells the trees of one graph, such as ``C(2*C, O)`` for a carbon with three neighbours."""

    def __init__(self, graph: Graph, *, use_edge_labels: bool = False) -> None:
        self._arcs = successors(graph, use_edge_labels=use_edge_labels)
        self._labels = graph.labels or tuple(map(len, self._arcs))
        self.tree = functools.cache(self._tree)

    def _tree(self, node: int, height: int) -> str:
        if height == 0 or not self._arcs[node]:
            return str(self._labels[node])
        children = Counter(prefix + self.tree(v, height - 1) for prefix, v in self._arcs[node])
        text = ", ".join(
            f"{n}*{child}" if n > 1 else child for child, n in sorted(children.items())
        )
        if len(text) > _LONGEST:  # The checksum keeps different trees apart.
            text = f"{text[:_LONGEST]}… #{zlib.crc32(ascii(text).encode()):08x}"
        return f"{self._labels[node]}({text})"
