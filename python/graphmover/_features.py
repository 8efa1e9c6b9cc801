"""Node features, gathered from many graphs and standardised."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._jobs import Runner, new_matrix
from .graph import Graph

_SMALL = 50_000  # Features that take next to no time.


class Scaler(NamedTuple):
    """Each feature's mean and deviation over the nodes that it was learned from, if any."""

    means: list[float]
    scales: list[float]

    @classmethod
    def learn(cls, graphs: list[Graph]) -> Scaler:
        features = _gather(graphs, 0)
        means, scales = np.empty((2, features.shape[1]))
        if features.size:
            Runner().run("Moments", features, means, scales, title="", small=features.size < _SMALL)
        return cls(means.tolist(), scales.tolist())

    def transform(self, graphs: list[Graph]) -> NDArray[np.float64]:
        """Return a row for each node of each graph."""
        features = _gather(graphs, len(self.means))
        out, width = new_matrix(*features.shape), features.shape[1]
        means, scales = np.array(self if self.means else ([0] * width, [1] * width), float)
        arguments = out, features, means, scales
        Runner().run("Standardise", *arguments, title="", small=features.size < _SMALL)
        return out


def _gather(graphs: list[Graph], width: int) -> NDArray[np.float64]:
    rows = []
    for index, graph in enumerate(graphs):
        if graph.n_nodes == 0:
            continue
        if graph.features is None or graph.features.size == 0:
            raise ValueError(f"graph {index} has no features, but they are needed")
        width = width or graph.features.shape[1]
        if graph.features.shape[1] != width:
            raise ValueError(f"graph {index} has {graph.features.shape[1]} features, not {width}")
        rows.append(graph.features)
    return np.ascontiguousarray(np.concatenate(rows), float) if rows else np.empty((0, width))
