"""The Wasserstein Weisfeiler-Lehman Subtree distance and its kernel."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ._batch import Batch, graph_list, pack
from ._checks import check_choice, check_flag, check_format, check_integer, check_positive
from ._jobs import Runner, new_matrix
from .graph import Graph

MAX_HEIGHT = 100
_FORMAT = 1


class _Settings(NamedTuple):
    h: int
    use_edge_labels: bool
    reg: float  # 0 for the exact solver.


class _Embedded(NamedTuple):
    """Graphs ready to compare. The embedding is a cache, made again from the rest on loading."""

    settings: _Settings
    batch: Batch
    embedding: NDArray[np.uint8]


class WWLS(TransformerMixin, BaseEstimator):
    """The Wasserstein Weisfeiler-Lehman Subtree distance, and the kernel ``exp(-gamma * D)``.

    Each node is described by how often every complete subtree occurs in its
    Weisfeiler-Lehman tree of height ``h``. The distance between two graphs is the
    exact earth mover's distance between their nodes, under the L1 cost.

    Parameters
    ----------
    h : int, default=2
        The height of the trees. At 0 only the nodes' own labels count.
    gamma : float or "median", default="median"
        The kernel's scale. "median" is one over the median positive distance among
        the fitted graphs.
    solver : {"exact", "sinkhorn"}, default="exact"
        "sinkhorn" smooths the transport by ``reg``. It is slower, and puts a graph at a
        positive distance from itself.
    reg : float, default=1.0
        The weight of the entropy for "sinkhorn", in the units of the distance.
    use_edge_labels : bool, default=False
        Whether the trees include edge labels. Every graph with edges must then have them.
    n_jobs : int, optional
        The number of threads; by default every core, capped by ``OMP_NUM_THREADS``.
        It never changes a value.
    progress : bool, default=True
        Whether work that lasts over a second shows a progress bar.

    Attributes
    ----------
    gamma_ : float
        The scale in use after fitting.

    Examples
    --------
    >>> ethanol = Graph([(0, 1), (1, 2)], labels=["C", "C", "O"])
    >>> ethylamine = Graph([(0, 1), (1, 2)], labels=["C", "C", "N"])
    >>> WWLS(h=1).distances([ethanol, ethylamine])
    array([[0., 2.],
           [2., 0.]])
    """

    def __init__(
        self,
        h: int = 2,
        *,
        gamma: float | str = "median",
        solver: str = "exact",
        reg: float = 1.0,
        use_edge_labels: bool = False,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.h = h
        self.gamma = gamma
        self.solver = solver
        self.reg = reg
        self.use_edge_labels = use_edge_labels
        self.n_jobs = n_jobs
        self.progress = progress

    def distances(
        self, X: Iterable[Graph], Y: Iterable[Graph] | None = None
    ) -> NDArray[np.float64]:
        """Return the distances from each graph of X to each of Y, or of X. It needs no fit."""
        return self._distances(*self._embed_both(X, Y))

    def kernel(self, X: Iterable[Graph], Y: Iterable[Graph] | None = None) -> NDArray[np.float64]:
        """Return ``fit(Y).transform(X)``, or ``fit_transform(X)``, leaving the estimator as is."""
        rows, cols = self._embed_both(X, Y)
        distances = self._distances(rows, cols)
        gamma = self._learn_gamma(cols, distances if rows is cols else None)
        return self._exponentiate(distances, gamma)

    def fit(self, X: Iterable[Graph], y: object = None) -> WWLS:
        """Embed the graphs that `transform` will compare against, and learn ``gamma_``."""
        fitted = self._embed_for_fit(X)
        self.gamma_, self._fitted = self._learn_gamma(fitted, None), fitted
        return self

    def transform(self, X: Iterable[Graph]) -> NDArray[np.float64]:
        """Return the kernel between X and the fitted graphs, of shape (len(X), n_fitted)."""
        check_is_fitted(self)
        queries = self._embed("X", X, self._fitted.settings)
        queries.batch.check_comparable(self._fitted.batch, "the fitted graphs")
        return self._exponentiate(self._distances(queries, self._fitted), self.gamma_)

    def fit_transform(self, X: Iterable[Graph], y: object = None) -> NDArray[np.float64]:
        """Return ``fit(X).transform(X)``, solving each pair once."""
        fitted = self._embed_for_fit(X)
        distances = self._distances(fitted, fitted)
        gamma = self._learn_gamma(fitted, distances)
        kernel = self._exponentiate(distances, gamma)
        self.gamma_, self._fitted = gamma, fitted
        return kernel

    def _settings(self) -> _Settings:
        solver = check_choice("solver", self.solver, ["exact", "sinkhorn"])
        self._fixed_gamma()
        return _Settings(
            h=check_integer("h", self.h, 0, MAX_HEIGHT),
            use_edge_labels=check_flag("use_edge_labels", self.use_edge_labels),
            reg=check_positive("reg", self.reg) if solver == "sinkhorn" else 0.0,
        )

    def _fixed_gamma(self) -> float | None:
        if isinstance(self.gamma, str):
            check_choice("gamma, if not a number,", self.gamma, ["median"])
            return None
        return check_positive("gamma", self.gamma)

    def _runner(self) -> Runner:
        return Runner.of(self.n_jobs, self.progress)

    def _embed(self, name: str, graphs: Iterable[Graph], settings: _Settings) -> _Embedded:
        batch = pack(graph_list(name, graphs), use_edge_labels=settings.use_edge_labels)
        return _embed(self._runner(), batch, settings)

    def _embed_for_fit(self, X: Iterable[Graph]) -> _Embedded:
        fitted = self._embed("X", X, self._settings())
        if len(fitted.batch.nodes) == 0:
            raise ValueError("X has no graphs to fit")
        return fitted

    def _embed_both(
        self, X: Iterable[Graph], Y: Iterable[Graph] | None
    ) -> tuple[_Embedded, _Embedded]:
        rows = self._embed("X", X, self._settings())
        cols = rows if Y is None or Y is X else self._embed("Y", Y, rows.settings)
        rows.batch.check_comparable(cols.batch, "the graphs of Y")
        return rows, cols

    def _distances(self, rows: _Embedded, cols: _Embedded) -> NDArray[np.float64]:
        out = new_matrix(len(rows.batch.nodes), len(cols.batch.nodes))
        source = rows.embedding, cols.embedding, cols.settings.reg
        self._runner().run("Matrix", *source, out, title="WWLS", unit="pair")
        return out

    def _learn_gamma(self, fitted: _Embedded, distances: NDArray[np.float64] | None) -> float:
        if (gamma := self._fixed_gamma()) is not None:
            return gamma
        median, source = np.zeros(1), (fitted.embedding, fitted.settings.reg)
        self._runner().run(
            "Median", *source, distances, median, title="Choosing gamma", unit="pair"
        )
        return 1 / float(median[0] or 1)

    def _exponentiate(self, distances: NDArray[np.float64], gamma: float) -> NDArray[np.float64]:
        self._runner().run("Exponentiate", distances, gamma, title="Kernel")
        return distances

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    # The format's number stands in for scikit-learn's warning about its own version.
    def __getstate__(self) -> dict[str, Any]:
        state = {"format": _FORMAT, **vars(self)}
        if fitted := state.pop("_fitted", None):
            state["fitted"] = fitted.settings._asdict(), fitted.batch._asdict()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(self, state, _FORMAT)
        self.__dict__.update({k: v for k, v in state.items() if k not in ("format", "fitted")})
        if "fitted" in state:
            settings, batch = state["fitted"]
            self._fitted = _embed(Runner(), Batch(**batch), _Settings(**settings))


def _embed(runner: Runner, batch: Batch, settings: _Settings) -> _Embedded:
    embedding = runner.run(
        "Embed", batch.arrays, batch.names, settings.h, title="Embedding", unit="level"
    )
    return _Embedded(settings, batch, embedding)
