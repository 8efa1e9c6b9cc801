"""Reads adjacency matrices, dense and sparse."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._checks import real_array
from ._parts import Options, Parts


def read_dense(matrix: Any, options: Options) -> Parts:
    if type(matrix) is not np.ndarray or matrix.dtype.kind not in "biuf":
        matrix = real_array("an adjacency matrix", matrix)
    n = _order(matrix.shape)
    cells = matrix.ravel()
    places = (cells != 0).nonzero()[0]
    tails, heads = np.divmod(places, n or 1)
    return _parts(n, tails, heads, cells[places], options)


def read_sparse(matrix: Any, options: Options) -> Parts:
    n = _order(matrix.shape)
    if matrix.format in ("csr", "csc"):  # Converting one costs more than all the rest.
        starts = matrix.indptr
        lines, stored = np.arange(n).repeat(starts[1:] - starts[:-1]), slice(starts[-1])
        tails, heads, weights = lines, matrix.indices[stored], matrix.data[stored]
        if matrix.format == "csc":
            tails, heads = heads, tails
    else:
        cells = matrix.tocoo(copy=False)
        tails, heads, weights = cells.row, cells.col, cells.data
    if np.count_nonzero(weights) < len(weights):
        tails, heads, weights = (values[weights != 0] for values in (tails, heads, weights))
    return _parts(n, tails, heads, weights, options)


def _order(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"an adjacency matrix must be square, not of shape {shape}; "
            "for a list of edges use Graph(edges)"
        )
    return shape[0]


def _parts(
    n: int, tails: NDArray[Any], heads: NDArray[Any], weights: NDArray[Any], options: Options
) -> Parts:
    if weights.dtype.kind == "f" and np.count_nonzero(np.isfinite(weights)) < len(weights):
        raise ValueError("an adjacency matrix must be finite; write 0 where there is no edge")
    options.refuse_names(besides="weight")
    if options.edge_label != "weight":
        return Parts(n, tails, heads, None)
    labels = options.edge_labels(["weight"], lambda _: weights)
    return Parts(n, tails, heads, None, edge_labels=labels)
