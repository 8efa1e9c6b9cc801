"""Classification by the nearest graphs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from ._batch import graph_list
from ._checks import check_integer
from ._estimator import GraphEstimator
from ._labelled import Labelled
from .graph import Graph
from .measures._embedded import Matrix
from .measures._measure import Measure
from .measures.transport import WWLS, TransportMeasure

_CELLS_AT_ONCE = 1 << 24


class KNeighborsGraphClassifier(ClassifierMixin, GraphEstimator):
    """Votes among the nearest training graphs. All that tie with the farthest of them vote too.

    Datasets often hold identical graphs of different classes, so picking among ties by
    their order would make the result depend on it.

    Parameters
    ----------
    measure : measure, optional
        By default ``WWLS()``.
    n_neighbors : int, default=1
    """

    def __init__(self, measure: Measure | None = None, n_neighbors: int = 1) -> None:
        self.measure = measure
        self.n_neighbors = n_neighbors

    def fit(self, X: Iterable[Graph], y: ArrayLike) -> KNeighborsGraphClassifier:
        """Embed the training graphs."""
        graphs, target = Labelled.of("X", X, y)
        check_integer("n_neighbors", self.n_neighbors, 1, len(graphs))
        measure = WWLS() if self.measure is None else clone(self.measure)
        if isinstance(measure, TransportMeasure):
            measure.set_params(gamma=1.0)  # Distances need none, so spare the search for it.
        self.measure_ = measure.fit(graphs)
        self.classes_, self._indices = np.unique(target, return_inverse=True)
        return self

    def predict_proba(self, X: Iterable[Graph]) -> Matrix:
        """Return each class's share of the votes."""
        check_is_fitted(self)
        graphs, measure = graph_list("X", X), self.measure_
        k = check_integer("n_neighbors", self.n_neighbors, 1, len(self._indices))
        shares = np.empty((len(graphs), len(self.classes_)))
        step = max(_CELLS_AT_ONCE // len(self._indices), 1)
        for top in range(0, len(graphs), step):
            distances = measure._against_fitted(graphs[top : top + step], **measure._distance_spec)
            shares[top : top + step] = vote(distances, self._indices, len(self.classes_), k)
        return shares

    def predict(self, X: Iterable[Graph]) -> NDArray[Any]:
        """Return the class with the most votes, and of those that tie, the first."""
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


def vote(distances: Matrix, classes: NDArray[np.intp], n_classes: int, k: int) -> Matrix:
    """Return each class's share among each row's k nearest columns and their ties."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
    near = distances <= radius * (1 + 1e-12)  # Equal fractions may round apart.
    votes = np.column_stack([near[:, classes == c].sum(axis=1) for c in range(n_classes)])
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))
