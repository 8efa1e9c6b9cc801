"""Exact search for the nearest graphs, and classification by them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from ._checks import check_choice, check_flag, check_integer, check_neighbours, check_real
from ._estimator import GraphEstimator
from ._labelled import Labelled
from .measures._embedded import Matrix
from .measures._measure import Measure
from .measures._search import Found, Indexed
from .measures.transport import measure_or_default


class NearestGraphs(GraphEstimator):
    """Finds the nearest fitted graphs, exactly and without a matrix of all distances.

    For `WWLS`, lower bounds rule out most graphs unsolved. Other measures compare every pair.
    The methods follow scikit-learn's ``NearestNeighbors``: without X the queries are the
    fitted graphs, and none is its own neighbour. Of graphs that tie, the first come first.

    Parameters
    ----------
    measure : measure, optional
        By default ``WWLS()``. Its ``n_jobs`` and ``progress`` apply.
    n_neighbors : int, default=5

    Examples
    --------
    >>> from graphmover import make_motif_graphs
    >>> graphs = make_motif_graphs(50, random_state=0).graphs
    >>> NearestGraphs(n_neighbors=1).fit(graphs).kneighbors([graphs[7]])
    (array([[0.]]), array([[7]]))
    """

    _rebuilt = "_indexed", Indexed

    def __init__(self, measure: Measure | None = None, n_neighbors: int = 5) -> None:
        self.measure = measure
        self.n_neighbors = n_neighbors

    def fit(self, X: Iterable[Any], y: object = None) -> NearestGraphs:
        """Embed and index the graphs."""
        check_integer("n_neighbors", self.n_neighbors, 1)
        measure = measure_or_default(self.measure)
        self._indexed = Indexed.of(measure._runner(), measure._embed_for_fit(X))
        self.n_samples_fit_ = len(self._indexed.embedded.batch.nodes)
        return self

    def kneighbors(
        self,
        X: Iterable[Any] | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Return distances and indices, each of shape (n_queries, n_neighbors), nearest first."""
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        k = check_neighbours(k, self.n_samples_fit_ - (X is None))
        distances, indices = self._search(X, k + (X is None)).nearest(k)
        return (distances, indices) if check_flag("return_distance", return_distance) else indices

    def radius_neighbors(
        self, X: Iterable[Any] | None = None, radius: float = 1.0, return_distance: bool = True
    ) -> Any:
        """Return, for each query, arrays of the distances and indices up to the radius itself."""
        distances, indices, starts = self._within(X, radius)
        n = len(starts) - 1
        both = [np.fromiter(np.split(v, starts[1:-1]), object, n) for v in (distances, indices)]
        return tuple(both) if check_flag("return_distance", return_distance) else both[1]

    def kneighbors_graph(
        self, X: Iterable[Any] | None = None, n_neighbors: int | None = None, mode: str = "distance"
    ) -> Any:
        """Return `kneighbors` as the CSR matrix that scikit-learn takes as "precomputed".

        Unlike scikit-learn's, it holds distances by default. A neighbour at distance 0 is
        a stored zero. With ``mode="connectivity"`` each is a 1.
        """
        check_choice("mode", mode, ["distance", "connectivity"])
        distances, indices = self.kneighbors(X, n_neighbors)
        starts = np.arange(len(indices) + 1) * indices.shape[1]
        return self._as_matrix(Found(distances.ravel(), indices.ravel(), starts), mode)

    def radius_neighbors_graph(
        self, X: Iterable[Any] | None = None, radius: float = 1.0, mode: str = "distance"
    ) -> Any:
        """Return `radius_neighbors` as `kneighbors_graph` does. This is all that DBSCAN needs."""
        check_choice("mode", mode, ["distance", "connectivity"])
        return self._as_matrix(self._within(X, radius), mode)

    def _within(self, X: Iterable[Any] | None, radius: float) -> Found:
        return self._search(X, radius=check_real("radius", radius, 0, math.inf))

    def _search(self, X: Iterable[Any] | None, k: int = 0, **query: Any) -> Found:
        check_is_fitted(self)
        measure, fitted = measure_or_default(self.measure), self._indexed.embedded
        queries = fitted if X is None else measure._embed_queries(X, fitted, "the fitted graphs")
        found = self._indexed.search(measure._runner(), queries, k, **query)
        return found.without_selves() if X is None else found

    def _as_matrix(self, found: Found, mode: str) -> Any:
        if mode == "connectivity":
            found.distances[:] = 1
        return sparse.csr_matrix(tuple(found), (len(found.starts) - 1, self.n_samples_fit_))


class KNeighborsGraphClassifier(ClassifierMixin, GraphEstimator):
    """Votes among the nearest training graphs. All that tie with the farthest of them vote too.

    Datasets often hold identical graphs of different classes, so picking among ties by
    their order would make the result depend on it.

    Parameters
    ----------
    measure : measure, optional
        By default ``WWLS()``. Pass one to search over its parameters.
    n_neighbors : int, default=1

    Attributes
    ----------
    classes_ : array
    search_ : NearestGraphs
    """

    def __init__(self, measure: Measure | None = None, n_neighbors: int = 1) -> None:
        self.measure = measure
        self.n_neighbors = n_neighbors

    def fit(self, X: Iterable[Any], y: ArrayLike) -> KNeighborsGraphClassifier:
        """Index the training graphs."""
        measure = clone(measure_or_default(self.measure))
        graphs, target = Labelled.of("X", X, y, measure.progress)
        k = check_neighbours(self.n_neighbors, len(graphs))
        self.search_ = NearestGraphs(measure, k).fit(graphs)
        self.classes_, self._indices = np.unique(target, return_inverse=True)
        return self

    def predict_proba(self, X: Iterable[Any]) -> Matrix:
        """Return each class's share of the votes."""
        check_is_fitted(self)
        k = check_neighbours(self.n_neighbors, len(self._indices))
        if X is None:
            raise TypeError("X must be a list of graphs, not None")
        found = self.search_._search(X, k, ties=True)
        votes = np.zeros((len(found.starts) - 1, len(self.classes_)))
        np.add.at(votes, (found.rows, self._indices[found.indices]), 1)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Return the class with the most votes, and of those that tie, the first."""
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])
