"""What every measure does: distances, kernels, and scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._batch import graph_list
from .._checks import check_integer
from .._estimator import GraphEstimator
from .._jobs import Runner
from ..graph import Graph
from ._embedded import Embedded, Matrix, Recipe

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

    # What the Go core must be told to give distances, not the measure's own values.
    _distance_spec: ClassVar[dict[str, object]] = {}

    def distances(self, X: Iterable[Graph], Y: Iterable[Graph] | None = None) -> Matrix:
        """Return the distances from each graph of X to each of Y, or of X. It needs no fit."""
        rows, cols = self._embed_both(X, Y)
        return self._compare(rows, cols, **self._distance_spec)

    def kernel(self, X: Iterable[Graph], Y: Iterable[Graph] | None = None) -> Matrix:
        """Return ``fit(Y).transform(X)``, or ``fit_transform(X)``, leaving the estimator as is."""
        rows, cols = self._embed_both(X, Y)
        values = self._compare(rows, cols)
        return self._to_kernel(values, self._learn(cols, values if rows is cols else None))

    def fit(self, X: Iterable[Graph], y: object = None) -> Self:
        """Embed the graphs that `transform` will compare against, and learn any scales."""
        fitted = self._embed_for_fit(X)
        self.__dict__.update(self._learn(fitted, None), _fitted=fitted)
        return self

    def transform(self, X: Iterable[Graph]) -> Matrix:
        """Return the kernel between X and the fitted graphs, of shape (len(X), n_fitted)."""
        return self._to_kernel(self._against_fitted(X), self.__dict__)

    def fit_transform(self, X: Iterable[Graph], y: object = None) -> Matrix:
        """Return ``fit(X).transform(X)``, comparing each pair once."""
        fitted = self._embed_for_fit(X)
        values = self._compare(fitted, fitted)
        learned = self._learn(fitted, values)
        kernel = self._to_kernel(values, learned)
        self.__dict__.update(learned, _fitted=fitted)
        return kernel

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        """Validate the parameters, and learn from the graphs how to read their features."""
        raise NotImplementedError

    def _learn(self, fitted: Embedded, values: Matrix | None) -> dict[str, Any]:
        """Return the fitted attributes, given the values among the graphs if they are at hand."""
        return {}

    def _to_kernel(self, values: Matrix, learned: dict[str, Any]) -> Matrix:
        return values

    def _runner(self) -> Runner:
        return Runner.of(self.n_jobs, self.progress)

    def _embed_reference(self, graphs: list[Graph]) -> Embedded:
        return self._recipe(graphs).embed(self._runner(), graphs)

    def _embed_for_fit(self, X: Iterable[Graph]) -> Embedded:
        if not (graphs := graph_list("X", X)):
            raise ValueError("X has no graphs to fit")
        return self._embed_reference(graphs)

    def _embed_queries(self, X: Iterable[Graph], reference: Embedded, name: str) -> Embedded:
        queries = reference.recipe.embed(self._runner(), graph_list("X", X))
        queries.batch.check_comparable(reference.batch, name)
        return queries

    def _embed_both(
        self, X: Iterable[Graph], Y: Iterable[Graph] | None
    ) -> tuple[Embedded, Embedded]:
        if Y is None or Y is X:
            both = self._embed_reference(graph_list("X", X))
            return both, both
        cols = self._embed_reference(graph_list("Y", Y))
        return self._embed_queries(X, cols, "the graphs of Y"), cols

    def _compare(self, rows: Embedded, cols: Embedded, **spec: object) -> Matrix:
        return cols.compare(self._runner(), rows, type(self).__name__, **spec)

    def _against_fitted(self, X: Iterable[Graph], **spec: object) -> Matrix:
        check_is_fitted(self)
        fitted: Embedded = vars(self)["_fitted"]
        return self._compare(self._embed_queries(X, fitted, "the fitted graphs"), fitted, **spec)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if fitted := state.pop("_fitted", None):
            state["fitted"] = fitted.state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if name != "fitted"})
        if "fitted" in state:
            self.__dict__.update(_fitted=Embedded.restored(state["fitted"]))


def check_height(h: object) -> int:
    return check_integer("h", h, 0, MAX_HEIGHT)
