"""What a network sees of a node: a one-hot label or degree, and standardised features."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._batch import Batch, pack
from .._features import Scaler
from ..graph import Graph

NODE_INPUTS = "auto", "labels", "degrees", "features"


@dataclass(frozen=True)
class Inputs:
    """The encoding learned from a training set, with its scale. Its fields are stored as JSON."""

    labels: list[str]  # As the Go core spells them.
    degrees: list[int]  # Ascending. At most one of these two has entries.
    feature_means: list[float]
    feature_scales: list[float]
    mean_degree: float
    mean_nodes: float

    @classmethod
    def learn(cls, graphs: list[Graph], node_input: str) -> Inputs:
        present = [graph for graph in graphs if graph.n_nodes]
        if not present:
            raise ValueError("X has no nodes to learn from")
        kinds = {node_input}
        if node_input == "auto":
            kinds = {
                k for k in ("labels", "features") for g in present if getattr(g, k) is not None
            }
        batch = pack(graphs, use_edge_labels=False)
        labels = sorted(batch.names.split("\n")) if "labels" in kinds else []
        every_degree = batch.degrees()
        means = float(every_degree.mean()), float(batch.nodes.mean())
        degrees = np.unique(every_degree).tolist() if kinds <= {"degrees"} else []
        if "features" not in kinds:
            return cls(labels, degrees, [], [], *means)
        return cls(labels, degrees, *Scaler.learn(graphs), *means)

    @property
    def one_hot_width(self) -> int:
        return len(self.labels) + len(self.degrees)

    @property
    def width(self) -> int:
        return self.one_hot_width + len(self.feature_means)

    @property
    def names(self) -> str:
        """A name for each one-hot column, and one for what is unknown."""
        return "\n".join(map(str, range(self.one_hot_width + 1)))

    def encode(self, graphs: list[Graph]) -> list[NDArray[Any] | None]:
        """Return the arrays of a batch whose labels are column numbers, and then its features."""
        batch, features = pack(graphs, use_edge_labels=False), None
        if self.feature_means:
            scaler = Scaler(self.feature_means, self.feature_scales)
            features = scaler.transform(graphs).astype(np.float32)
        columns = self._columns(batch).astype(np.int32)
        return [*batch._replace(node_labels=columns).arrays, features]

    def _columns(self, batch: Batch) -> NDArray[Any]:
        if self.degrees:  # An unseen degree counts as the nearest seen.
            midpoints = np.add(self.degrees[:-1], self.degrees[1:]) / 2
            return np.searchsorted(midpoints, batch.degrees())
        if not self.labels:
            return np.zeros(batch.nodes.sum())
        if batch.nodes.any() and not batch.names:
            first = np.flatnonzero(batch.nodes)[0]
            raise ValueError(f"graph {first} has no labels, but the network reads labels")
        known = {name: column for column, name in enumerate(self.labels)}
        columns = [known.get(name, len(known)) for name in batch.names.split("\n")]
        return np.take(columns, batch.node_labels)
