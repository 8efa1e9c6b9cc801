"""Graphs with their classes: checked, split and weighted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .convert import graph_list
from .graph import Graph


class Labelled(NamedTuple):
    graphs: list[Graph]
    y: NDArray[Any]

    @classmethod
    def of(cls, name: str, X: Iterable[Any], y: ArrayLike, progress: bool = False) -> Labelled:
        graphs, target = graph_list(name, X, progress), column_or_1d(y, warn=True)
        if len(target) != len(graphs) or not graphs:
            raise ValueError(f"{name} has {len(graphs)} graphs and {len(target)} classes for them")
        if target.dtype.kind == "f" and np.isnan(target).any():
            raise ValueError(f"the class of graph {np.isnan(target).argmax()} is missing")
        check_classification_targets(target)
        return cls(graphs, target)

    def split(self, fraction: float, seed: int) -> tuple[Labelled, Labelled]:
        """Set aside a share of each class, but never the whole of one."""
        random, held = np.random.RandomState(seed), np.zeros(len(self.y), bool)
        for label in np.unique(self.y):
            members = random.permutation(np.flatnonzero(self.y == label))
            held[members[: min(math.ceil(fraction * len(members)), len(members) - 1)]] = True
        if not held.any():
            raise ValueError("early_stopping needs a class with at least 2 graphs")
        return self._select(~held), self._select(held)

    def _select(self, chosen: NDArray[np.bool_]) -> Labelled:
        return Labelled([self.graphs[k] for k in np.flatnonzero(chosen)], self.y[chosen])

    def class_weights(
        self, classes: NDArray[Any], class_weight: Mapping[Any, float] | str | None
    ) -> NDArray[np.float64]:
        """Return a weight for each class, scaled to a mean of 1 over these graphs."""
        weights, present = np.ones(len(classes)), np.unique(self.y)
        own = compute_class_weight(class_weight, classes=present, y=self.y)
        weights[_indices(classes, present)] = own
        mean: float = weights[_indices(classes, self.y)].mean()
        if not ((weights >= 0).all() and 0 < mean < np.inf):
            raise ValueError("class_weight must be finite, not negative, and not all 0")
        return weights / mean

    def targets(self, classes: NDArray[Any], weights: NDArray[np.float64]) -> list[NDArray[Any]]:
        """Return each graph's index among the classes, and its weight, for the Go core."""
        indices = _indices(classes, self.y)
        return [indices.astype(np.int32), weights[indices].astype(np.float32)]


def _indices(classes: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
    if not (known := np.isin(y, classes)).all():
        raise ValueError(f"the class {y[~known].tolist()[0]!r} is not among {classes.tolist()}")
    return np.searchsorted(classes, y)
