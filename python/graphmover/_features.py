"""Node features, gathered from many graphs and standardised."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .graph import Graph

# Standardised values beyond this would overflow when squared in float32.
_LIMIT = 1e15


class Scaler(NamedTuple):
    """Each feature's mean and deviation over the nodes that it was learned from, if any."""

    means: list[float]
    scales: list[float]

    @classmethod
    def learn(cls, graphs: list[Graph]) -> Scaler:
        # Sorted, so that no bit depends on the order of the nodes.
        features = np.sort(_gather(graphs, 0), axis=0)
        if not features.size:
            return cls([], [])
        size = np.maximum(np.abs(features).max(axis=0), np.finfo(float).tiny)
        means, spread = (features / size).mean(axis=0), (features / size).std(axis=0)
        # A constant column has a spread of rounding errors alone.
        return cls((means * size).tolist(), np.where(spread > 1e-12, spread * size, 1).tolist())

    def transform(self, graphs: list[Graph]) -> NDArray[np.float64]:
        """Return a row for each node of each graph."""
        features = _gather(graphs, len(self.means))
        if self.means:
            with np.errstate(all="ignore"):
                features = (features - self.means) / self.scales
        if not np.abs(features).max(initial=0) <= _LIMIT:
            raise ValueError(f"a feature lies over {_LIMIT:g} deviations from its fitted mean")
        return np.ascontiguousarray(features)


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
    return np.concatenate(rows) if rows else np.empty((0, width))
