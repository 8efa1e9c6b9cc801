"""Makes any measure's kernel positive semidefinite, for methods that need it to be."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.base import TransformerMixin, clone
from sklearn.gaussian_process.kernels import GenericKernelMixin, Kernel
from sklearn.utils.validation import check_is_fitted

from ._estimator import GraphEstimator
from ._jobs import new_matrix, require_memory
from .convert import graph_list
from .graph import Graph
from .measures._embedded import Matrix
from .measures._measure import Measure
from .measures.transport import TransportMeasure


def spectrum(measure: Measure, graphs: list[Graph]) -> tuple[Matrix, Matrix]:
    """Fit a measure, and decompose its kernel matrix. Eigenvalues lost in rounding become 0."""
    require_memory(40.0 * len(graphs) ** 2, "decomposing the kernel matrix")
    values, vectors = linalg.eigh(measure.fit_transform(graphs), overwrite_a=True, driver="evd")
    values[np.abs(values) <= values[-1] * len(values) * np.finfo(float).eps] = 0
    return values, vectors


def _product(a: Matrix, b: Matrix) -> Matrix:
    return np.matmul(a, b, out=new_matrix(len(a), b.shape[1]))


class PositiveKernel(TransformerMixin, GraphEstimator):
    """The positive semidefinite kernel nearest to a measure's on the fitted graphs.

    Fitting drops the kernel matrix's negative eigenvalues. A new graph's row is projected
    onto the eigenvectors that remain, which is the same map that gives the fitted rows.

    Attributes
    ----------
    measure_ : the fitted measure
    eigenvalues_, eigenvectors_ : arrays
        The part of the spectrum that was kept.
    """

    def __init__(self, measure: Measure) -> None:
        self.measure = measure

    def fit(self, X: Iterable[Any], y: object = None) -> PositiveKernel:
        """Fit the measure, and decompose its kernel matrix."""
        measure = clone(self.measure)
        values, vectors = spectrum(measure, graph_list("X", X, measure.progress))
        self.eigenvalues_, self.eigenvectors_ = values[values > 0], vectors[:, values > 0]
        self.measure_ = measure
        return self

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return the kernel between X and the fitted graphs."""
        vectors = self.features(X)
        vectors *= np.sqrt(self.eigenvalues_)
        return _product(vectors, self.eigenvectors_.T)

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Matrix:
        """Return ``fit(X).transform(X)``, comparing each pair once."""
        roots = self.fit(X).eigenvectors_ * np.sqrt(self.eigenvalues_)
        return _product(roots, roots.T)

    def features(self, X: Iterable[Any]) -> Matrix:
        """Return a vector for each graph, whose inner products are the kernel between any two."""
        check_is_fitted(self)
        vectors = _product(self.measure_.transform(X), self.eigenvectors_)
        vectors /= np.sqrt(self.eigenvalues_)
        return vectors


class GaussianProcessKernel(GenericKernelMixin, Kernel):
    """A measure as a kernel for scikit-learn's Gaussian processes.

    It is the `PositiveKernel` of a basis of graphs, usually the training set, plus
    independent variance for what of a graph the basis does not explain. It has no
    hyperparameters; multiply it by ``ConstantKernel`` and add ``WhiteKernel`` for those.
    """

    def __init__(self, measure: Measure, basis: Iterable[Any]) -> None:
        self.measure, self.basis = measure, graph_list("basis", basis)
        self._projection = PositiveKernel(measure).fit(self.basis)
        self._known: dict[Graph, tuple[Matrix, float]] = {}

    def set_params(self, **params: Any) -> GaussianProcessKernel:
        super().set_params(**params)
        self.__dict__.update(vars(GaussianProcessKernel(self.measure, self.basis)))
        return self

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        rows, cols = graph_list("X", X), graph_list("Y", X if Y is None else Y)
        (vectors, residuals), (others, _) = self._describe(rows), self._describe(cols)
        numbers = {graph: k for k, graph in enumerate(rows)}
        kernel = _product(vectors, others.T)
        places = np.array([numbers.get(graph, -1) for graph in cols])
        for row, graph, residual in zip(kernel, rows, residuals, strict=True):
            row[places == numbers[graph]] += residual
        return (kernel, np.empty((*kernel.shape, 0))) if eval_gradient else kernel

    def diag(self, X: Iterable[Any]) -> Matrix:
        vectors, residuals = self._describe(graph_list("X", X))
        return np.asarray(np.square(vectors).sum(axis=1) + residuals)

    def _describe(self, graphs: list[Graph]) -> tuple[Matrix, Matrix]:
        """Return vectors and unexplained variances. The optimiser asks often, so keep the last."""
        known = {graph: self._known[graph] for graph in graphs if graph in self._known}
        if new := [graph for graph in graphs if graph not in known]:
            measure = self._projection.measure_
            for graph, vector in zip(new, self._projection.features(new), strict=True):
                own = 1 if isinstance(measure, TransportMeasure) else measure.kernel([graph])[0, 0]
                known[graph] = vector, max(own - vector @ vector, 0)
        self._known = known | {g: self._known[g] for g in self.basis if g in self._known}
        vectors = np.reshape(
            [known[g][0] for g in graphs], (-1, len(self._projection.eigenvalues_))
        )
        return vectors, np.array([known[graph][1] for graph in graphs])

    def is_stationary(self) -> bool:
        return False

    def __sklearn_clone__(self) -> GaussianProcessKernel:
        twin = copy.copy(self)  # Constructing one would decompose the basis again.
        twin.measure = clone(self.measure)
        return twin

    def __repr__(self) -> str:
        return f"GaussianProcessKernel({self.measure!r})"
