"""The positive semidefinite kernels, whose distances are those between their feature vectors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import preprocessing

from .._checks import check_flag, check_positive
from ..convert import graph_list
from ..graph import Graph
from ._embedded import Embedded, Recipe, sections
from ._measure import Measure, check_height
from ._spelling import Speller

_ENTRY = np.dtype([("bin", "i8"), ("count", "f8")])


class Features(NamedTuple):
    """Explicit feature vectors: ``matrix @ matrix.T`` is the kernel."""

    matrix: Any
    """A SciPy CSR array with a row for each graph."""
    columns: list[str]
    """What each column counts."""


@dataclass(kw_only=True, eq=False, repr=False)
class KernelMeasure(Measure):
    """A measure whose own values are inner products."""

    normalize: bool = False

    def _recipe_of(self, **spec: object) -> Recipe:
        return Recipe(spec | {"Normalise": check_flag("normalize", self.normalize)})


class HistogramKernel(KernelMeasure):
    """A kernel on counts of a graph's parts."""

    def features(self, X: Iterable[Any]) -> Features:
        """Return the graphs' feature vectors, with a column for each part that occurs in X.

        A row depends on its graph alone, so training and test graphs can go in one call.
        With ``normalize`` rows have length 1, except that a graph with no parts stays 0.
        """
        graphs = graph_list("X", X, self.progress)
        embedded = self._embed_reference(graphs)
        layout = _ENTRY, "i8", "i4", np.dtype(("i4", 3))
        entries, starts, class_of, witnesses = sections(embedded.embedding, *layout)
        shape = len(starts) - 1, len(witnesses)
        counts = sparse.csr_array((entries["count"], entries["bin"], starts), shape)[class_of]
        describe = self._describer(graphs, embedded)
        matrix, columns = self._vectors(counts, [describe(*row) for row in witnesses.tolist()])
        if self.normalize and matrix.nnz:
            matrix = preprocessing.normalize(matrix)
        return Features(matrix, columns)

    def _describer(self, graphs: list[Graph], embedded: Embedded) -> Callable[[int, int, int], str]:
        """Return what turns the witness of a bin into words."""
        speller = functools.lru_cache(4096)(lambda g: Speller(graphs[g]))
        return lambda g, node, height: f"height {height}: {speller(g).tree(node, height)}"

    def _vectors(self, counts: Any, parts: list[str]) -> Features:
        return Features(counts, parts)


@dataclass(eq=False, repr=False)
class WLSubtree(HistogramKernel):
    """The Weisfeiler-Lehman subtree kernel: the pairs of nodes with equal colours at each height.

    Parameters
    ----------
    h : int, default=5
    normalize : bool, default=False
        Whether each graph's feature vector is scaled to length 1.
    {shared}
    """

    h: int = 5

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        return self._recipe_of(Measure="subtree", Height=check_height(self.h))


@dataclass(eq=False, repr=False)
class WLOA(HistogramKernel):
    """The Weisfeiler-Lehman optimal assignment kernel: the intersection of the colours' counts.

    Parameters
    ----------
    h : int, default=5
    normalize : bool, default=False
        Whether each graph's feature vector is scaled to length 1.
    {shared}
    """

    h: int = 5

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        return self._recipe_of(Measure="assignment", Height=check_height(self.h))

    def _vectors(self, counts: Any, parts: list[str]) -> Features:
        """Write each count in unary, which turns a minimum into a product."""
        cells = counts.tocoo()
        repeats, most = cells.data.astype(np.int64), np.zeros(len(parts), np.int64)
        np.maximum.at(most, cells.col, repeats)
        first_columns = (np.cumsum(most) - most)[cells.col] - (np.cumsum(repeats) - repeats)
        places = (
            np.repeat(cells.row, repeats),
            np.repeat(first_columns, repeats) + np.arange(repeats.sum()),
        )
        names = [
            f"{part}, at least {k + 1}"
            for part, n in zip(parts, most, strict=True)
            for k in range(n)
        ]
        return Features(
            sparse.csr_array((np.ones(repeats.sum()), places), (counts.shape[0], len(names))), names
        )


@dataclass(eq=False, repr=False)
class ShortestPath(HistogramKernel):
    """The shortest-path kernel: the pairs of paths with equal lengths and equal labels at the ends.

    Parameters
    ----------
    normalize : bool, default=False
        Whether each graph's feature vector is scaled to length 1.
    {shared}
    """

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        return self._recipe_of(Measure="paths")

    def _describer(self, graphs: list[Graph], embedded: Embedded) -> Callable[[int, int, int], str]:
        names = embedded.batch.names.split("\n")

        def label(code: int) -> str:  # Degrees are numbered on from the names.
            return names[code] if code < len(names) else f"degree {code - len(names)}"

        return lambda start, end, length: f"{label(start)} to {label(end)} in {length}"


@dataclass(eq=False, repr=False)
class RandomWalk(KernelMeasure):
    """The geometric random walk kernel: the pairs of walks of each length t, times ``decay ** t``.

    Parameters
    ----------
    decay : float, default=0.01
        It must be below one over the squared spectral radius of every graph. If it is
        not, the ValueError names the largest that works.
    use_labels : bool, default=False
        Whether the two walks must pass the same labels.
    normalize : bool, default=False
        Whether each graph's feature vector is scaled to length 1.
    {shared}
    """

    decay: float = 0.01
    _: KW_ONLY
    use_labels: bool = False

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        decay, labelled = (
            check_positive("decay", self.decay),
            check_flag("use_labels", self.use_labels),
        )
        return self._recipe_of(Measure="walk", Decay=decay, Labelled=labelled)
