"""The settings that an evaluation chooses among, each able to train on any split of the graphs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC

from .._checks import check_positive
from .._jobs import require_memory
from ..graph import Graph
from ..measures._embedded import Matrix
from ..measures._measure import Measure
from ..measures.transport import TransportMeasure

_COPIES_A_FOLD = 4  # A slice, two steps to its kernel, and the last kernel.

Indices = NDArray[np.intp]
Grid = dict[str, list[Any]]

# Trains on the first indices, and predicts the second, for each of some settings.
Predictor = Callable[[Indices, Indices, list[dict[str, Any]]], Iterator[NDArray[Any]]]


class Classifiers:
    """Any classifier, cloned and fitted for each setting."""

    def __init__(self, classifier: Any, graphs: list[Graph], y: NDArray[Any], seed: int) -> None:
        self._classifier, self._graphs, self._y = clone(classifier), graphs, y
        for name, value in self._classifier.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                self._classifier.set_params(**{name: seed})
            elif name.rpartition("__")[2] == "progress":
                self._classifier.set_params(**{name: False})

    def folds_at_once(self, workers: int) -> int:
        return 1  # Go's jobs have threads of their own, and Ctrl-C reaches only the main thread's.

    def for_fold(self, training: Indices, held: Indices) -> Predictor:
        return self._predict

    def _predict(
        self, train: Indices, test: Indices, settings: list[dict[str, Any]]
    ) -> Iterator[NDArray[Any]]:
        for setting in settings:
            model = clone(self._classifier).set_params(**clone(setting, safe=False))
            model.fit([self._graphs[k] for k in train], self._y[train])
            yield model.predict([self._graphs[k] for k in test])


class Matrices:
    """A measure under an SVM or 1-NN. Its values are computed once for each setting, then sliced.

    A measure that scales features learns from the graphs, so it is computed for each test
    fold instead, from that fold's training graphs.
    """

    def __init__(
        self, measure: Measure, graphs: list[Graph], y: NDArray[Any], grid: Grid, *, svm: bool
    ) -> None:
        self._graphs, self._svm = graphs, svm
        self._classes, self._y = np.unique(y, return_inverse=True)
        self._of_distances = isinstance(measure, TransportMeasure) or not svm
        self._gamma = getattr(measure, "gamma", None)
        self._names = [name for name in grid if name not in ("C", "gamma")]
        self._measures = {
            self._key(setting): clone(measure).set_params(**setting)
            for setting in ParameterGrid({name: grid[name] for name in self._names})
        }
        self._shared = {
            key: self._values(variant, graphs)
            for key, variant in self._measures.items()
            if variant._recipe(graphs).scaler is None
        }

    def folds_at_once(self, workers: int) -> int:
        """Folds that start no job of Go's share the workers, as far as their slices fit."""
        own = len(self._measures) - len(self._shared)
        size = 8 * len(self._graphs) ** 2 * (_COPIES_A_FOLD + own)
        return require_memory(size, "a fold's part of the matrix", 1 if own else workers)

    def _key(self, setting: dict[str, Any]) -> str:
        return repr([setting[name] for name in self._names])

    def _values(self, measure: Measure, X: list[Graph], Y: list[Graph] | None = None) -> Matrix:
        return measure.distances(X, Y) if self._of_distances else measure.kernel(X, Y)

    def for_fold(self, training: Indices, held: Indices) -> Predictor:
        matrices = dict(self._shared)
        known, new = ([self._graphs[k] for k in part] for part in (training, held))
        for key in self._measures.keys() - matrices.keys():
            measure = clone(self._measures[key]).set_params(progress=False)
            matrices[key] = np.full((len(self._graphs),) * 2, np.nan)
            matrices[key][np.ix_(training, training)] = self._values(measure, known)
            matrices[key][np.ix_(held, training)] = self._values(measure, new, known)

        def predict(
            train: Indices, test: Indices, settings: list[dict[str, Any]]
        ) -> Iterator[NDArray[Any]]:
            last = None
            for setting in settings:
                key, gamma = self._key(setting), setting.get("gamma", self._gamma)
                if last != (key, gamma):
                    last, blocks = (key, gamma), self._blocks(matrices[key], train, test, gamma)
                yield self._classes[self._classify(*blocks, self._y[train], setting.get("C"))]

        return predict

    def _blocks(
        self, matrix: Matrix, train: Indices, test: Indices, gamma: object
    ) -> tuple[Matrix, Matrix]:
        """Return what the classifier sees of the training and the test graphs."""
        own, across = matrix[np.ix_(train, train)], matrix[np.ix_(test, train)]
        if not self._svm:
            return own, across
        if not self._of_distances:  # Unit scale, so that one grid of C suits every kernel.
            scale = own.diagonal().mean() or 1
            return own / scale, across / scale
        if gamma == "median":
            positive = own[np.tri(len(own), k=-1, dtype=bool) & (own > 0)]
            gamma = 1 / np.median(positive) if len(positive) else 1
        factor = -check_positive("gamma", gamma)
        return np.exp(factor * own), np.exp(factor * across)

    def _classify(self, own: Matrix, across: Matrix, y: Indices, C: float | None) -> Indices:
        if not self._svm:
            nearest = across <= across.min(axis=1, keepdims=True) * (1 + 1e-12)  # All ties vote.
            return np.asarray((nearest @ np.eye(len(self._classes))[y]).argmax(axis=1))
        return np.asarray(SVC(kernel="precomputed", C=C).fit(own, y).predict(across))
