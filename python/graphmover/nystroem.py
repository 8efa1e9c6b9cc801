"""Explicit features that approximate a measure's kernel, for linear models on many graphs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ._checks import check_integer, numbered_as
from ._estimator import GraphEstimator
from .convert import graph_list
from .measures._embedded import Matrix
from .measures._measure import Measure
from .measures.transport import measure_or_default
from .positive import spectrum

_CELLS_AT_ONCE = 1 << 20


class Nystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, GraphEstimator):
    """Describes a graph by its kernel with a random sample of landmarks, whitened.

    With the features F, ``F * signs_ @ F.T`` approximates the kernel. An indefinite kernel keeps
    its negative directions, with a sign of -1; a linear model can ignore the signs, since its
    weights absorb them. Its spectrum also crosses zero, where whitening would magnify noise, so
    no eigenvalue counts as smaller than the most negative is large.

    Parameters
    ----------
    measure : measure, optional
        By default ``WWLS()``. It is fitted on the landmarks. Its ``n_jobs`` and ``progress`` apply.
    n_components : int, default=256
        The number of landmarks, if there are that many graphs.
    random_state : int or RandomState, optional

    Attributes
    ----------
    measure_ : the fitted measure
    component_indices_ : array
        The landmarks' places among the fitted graphs.
    normalization_ : array
        The features are the kernel with the landmarks, times this.
    signs_ : array
        1 or -1 for each feature, or 0 for one that is always 0, as equal landmarks leave.
    """

    def __init__(
        self,
        measure: Measure | None = None,
        n_components: int = 256,
        *,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.measure = measure
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: object = None) -> Nystroem:
        """Draw the landmarks, and decompose their kernel matrix."""
        measure = clone(measure_or_default(self.measure))
        n = check_integer("n_components", self.n_components, 1)
        graphs = graph_list("X", X, measure.progress)
        chosen = check_random_state(self.random_state).permutation(len(graphs))[:n]
        with numbered_as(chosen):
            values, vectors = spectrum(measure, [graphs[k] for k in chosen])
        signs, sizes = np.sign(values), np.maximum(np.abs(values), -values[0])
        self.normalization_ = vectors * signs / np.sqrt(np.where(signs, sizes, 1))
        self.measure_, self.component_indices_, self.signs_ = measure, chosen, signs
        return self

    @property
    def _n_features_out(self) -> int:
        return len(self.signs_)

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return a row of features for each graph."""
        check_is_fitted(self)
        features = self.measure_.transform(X)
        step = max(_CELLS_AT_ONCE // len(self.signs_), 1)
        for top in range(0, len(features), step):  # In place, since the matrix may be large.
            features[top : top + step] = features[top : top + step] @ self.normalization_
        return np.asarray(features)

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Matrix:
        """Return ``fit(X).transform(X)``."""
        graphs = graph_list("X", X, measure_or_default(self.measure).progress)
        return self.fit(graphs).transform(graphs)
