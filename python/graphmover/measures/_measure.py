"""What every measure does: distances, kernels, and scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._checks import check_float_type, check_integer
from .._estimator import GraphEstimator
from .._jobs import Runner
from .._matrix_file import PathLike
from ..convert import graph_list
from ..graph import Graph
from ._embedded import Embedded, Matrix, Recipe, exponentiate
from ._request import Request

if TYPE_CHECKING:
    from typing_extensions import Self

MAX_HEIGHT = 100


@dataclass(kw_only=True, eq=False, repr=False)
class Measure(TransformerMixin, GraphEstimator):
    """A distance and a kernel, which the Go core computes from a `Recipe`."""

    _shared_doc = """
    n_jobs : int, optional
        The number of threads; by default every core, capped by ``OMP_NUM_THREADS``.
        It never changes a value.
    progress : bool, default=True
        Whether work that lasts over a second shows a progress bar.
    """

    n_jobs: int | None = None
    progress: bool = True

    _rebuilt = "_fitted", Embedded

    def distances(
        self,
        X: Iterable[Any],
        Y: Iterable[Any] | None = None,
        out: PathLike | None = None,
        *,
        dtype: DTypeLike = np.float64,
    ) -> NDArray[Any]:
        """Return the distances from each graph of X to each of Y, or of X. It needs no fit.

        Parameters
        ----------
        X, Y : graphs, in any form that `as_graphs` takes
        out : path, optional
            A .npy file for a matrix that need not fit in memory; a read-only memory map of
            it is returned. If the call is stopped, the same call resumes.
        dtype : {np.float64, np.float32}, default=np.float64
            Values are always computed as float64.
        """
        if out is not None:
            return Request.of(self, X, Y, dtype, kernel=False).to_file(out)
        kind, (rows, cols) = check_float_type(dtype), self._embed_both(X, Y)
        metric = cols._replace(recipe=cols.recipe.as_distances())
        return self._compare(rows, metric, kind).astype(kind, copy=False)

    def kernel(
        self,
        X: Iterable[Any],
        Y: Iterable[Any] | None = None,
        out: PathLike | None = None,
        *,
        dtype: DTypeLike = np.float64,
    ) -> NDArray[Any]:
        """Return ``fit(Y).transform(X)``, or ``fit_transform(X)``, leaving the estimator as is.

        The parameters are those of `distances`.
        """
        if out is not None:
            return Request.of(self, X, Y, dtype, kernel=True).to_file(out)
        kind, (rows, cols) = check_float_type(dtype), self._embed_both(X, Y)
        values = self._compare(rows, cols, kind)
        gamma = self._gamma(lambda: cols, values if rows is cols else None)
        return exponentiate(self._runner(), values, gamma).astype(kind, copy=False)

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Embed the graphs that `transform` will compare against, and learn any scales."""
        fitted = self._embed_for_fit(X)
        self._adopt(fitted, self._gamma(lambda: fitted, None))
        return self

    def transform(self, X: Iterable[Any]) -> Matrix:
        """Return the kernel between X and the fitted graphs, of shape (len(X), n_fitted)."""
        check_is_fitted(self)
        fitted, gamma = vars(self)["_fitted"], vars(self).get("gamma_")
        values = self._compare(self._embed_queries(X, fitted, "the fitted graphs"), fitted)
        return exponentiate(self._runner(), values, gamma)

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Matrix:
        """Return ``fit(X).transform(X)``, comparing each pair once."""
        fitted = self._embed_for_fit(X)
        values = self._compare(fitted, fitted)
        gamma = self._gamma(lambda: fitted, values)
        kernel = exponentiate(self._runner(), values, gamma)
        self._adopt(fitted, gamma)
        return kernel

    def _adopt(self, fitted: Embedded, gamma: float | None) -> None:
        self.__dict__.update({} if gamma is None else {"gamma_": gamma}, _fitted=fitted)

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        """Validate the parameters, and learn from the graphs how to read their features."""
        raise NotImplementedError

    def _learned_recipe(self, graphs: list[Graph]) -> Recipe:
        """Return the recipe of `_embed_reference`, if possible without embedding."""
        return self._recipe(graphs)

    def _gamma(self, fitted: Callable[[], Embedded], values: Matrix | None) -> float | None:
        """Return the kernel's scale, given the values among the graphs if they are at hand."""
        return None

    def _runner(self) -> Runner:
        return Runner.of(self.n_jobs, self.progress)

    def _embed_reference(self, graphs: list[Graph]) -> Embedded:
        return self._recipe(graphs).embed(self._runner(), graphs)

    def _embed_for_fit(self, X: Iterable[Any]) -> Embedded:
        if not (graphs := graph_list("X", X, self.progress)):
            raise ValueError("X has no graphs to fit")
        return self._embed_reference(graphs)

    def _embed_queries(self, X: Iterable[Any], reference: Embedded, name: str) -> Embedded:
        queries = reference.recipe.embed(self._runner(), graph_list("X", X, self.progress))
        queries.batch.check_comparable(reference.batch, name)
        return queries

    def _embed_both(self, X: Iterable[Any], Y: Iterable[Any] | None) -> tuple[Embedded, Embedded]:
        if Y is None or Y is X:
            both = self._embed_reference(graph_list("X", X, self.progress))
            return both, both
        cols = self._embed_reference(graph_list("Y", Y, self.progress))
        return self._embed_queries(X, cols, "the graphs of Y"), cols

    def _compare(self, rows: Embedded, cols: Embedded, kind: DTypeLike = float) -> Matrix:
        spare = 4 * (np.dtype(kind) == np.float32)  # For the narrower copy.
        return cols.compare(self._runner(), rows, type(self).__name__, spare)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)


def check_height(h: object) -> int:
    return check_integer("h", h, 0, MAX_HEIGHT)
