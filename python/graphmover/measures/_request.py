"""A call for a matrix that is computed tile by tile."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._batch import check_all_or_none_labelled, pack
from .._checks import check_float_type
from .._jobs import Runner
from .._matrix_file import PathLike, output_path, writing
from ..convert import graph_list
from ..graph import Graph
from ._embedded import Recipe
from ._tiles import Axis, Tiling
from ._to_file import Computer, fill, locally

if TYPE_CHECKING:
    from ._measure import Measure


@dataclass(frozen=True)
class Request:
    measure: Measure
    runner: Runner
    rows: list[Graph]
    cols: list[Graph]  # The same object, if the matrix is symmetric.
    dtype: np.dtype[Any]
    kernel: bool

    @classmethod
    def of(
        cls,
        measure: Measure,
        X: Iterable[Any],
        Y: Iterable[Any] | None,
        dtype: DTypeLike,
        *,
        kernel: bool,
    ) -> Request:
        runner, kind = measure._runner(), check_float_type(dtype)
        rows = graph_list("X", X, runner.progress)
        cols = rows if Y is None or Y is X else graph_list("Y", Y, runner.progress)
        for graphs in rows, cols:
            check_all_or_none_labelled(graphs)
        samples = [[g for g in graphs if g.n_nodes][:1] for graphs in (rows, cols)]
        first, second = (pack(sample, use_edge_labels=False) for sample in samples)
        first.check_comparable(second, "the graphs of Y")
        return cls(measure, runner, rows, cols, kind, kernel)

    def recipe(self) -> Recipe:
        recipe = self.measure._learned_recipe(self.cols)
        return recipe if self.kernel else recipe.as_distances()

    def tiling(self, *, merge: bool) -> Tiling:
        recipe = self.recipe()
        cols = Axis.of(self.runner, recipe, self.cols, merge=merge)
        same = self.rows is self.cols
        rows = cols if same else Axis.of(self.runner, recipe, self.rows, merge=merge)
        gamma = None
        if self.kernel:
            gamma = self.measure._gamma(lambda: recipe.embed(self.runner, self.cols), None)
        return Tiling(recipe, gamma, self.dtype, rows, cols)

    def to_file(self, out: PathLike, compute: Computer | None = None) -> NDArray[Any]:
        path = output_path(out)
        with writing(path, (len(self.rows), len(self.cols)), self.dtype) as file:
            title, compute = type(self.measure).__name__, compute or locally(self.runner)
            fill(file, self.tiling(merge=True), compute, title, self.runner.progress)
        matrix: NDArray[Any] = np.load(path, mmap_mode="r")
        return matrix
