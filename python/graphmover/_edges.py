"""Edge lists in a canonical form: sorted, with each edge once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def edge_array(edges: Iterable[Any]) -> NDArray[Any]:
    """Return pairs of whole numbers as an array of shape (n_edges, 2)."""
    if not isinstance(edges, Iterable) or isinstance(edges, str | bytes):
        raise TypeError(f"edges must be a list of (node, node) pairs, not {type(edges).__name__}")
    try:
        array = np.asarray(edges if hasattr(edges, "__array__") else list(edges))
    except ValueError:
        raise ValueError("edges must be (node, node) pairs, but differ in length") from None
    if array.shape[:1] == (0,):
        return np.empty((0, 2), np.int32)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"edges must be (node, node) pairs, of shape (n, 2), not {array.shape}")
    if array.dtype.kind == "O":
        array = np.array(array.tolist())
    if array.dtype.kind not in "iuf":
        raise TypeError(f"nodes must be integers from 0, but edges holds {array.dtype} values")
    if array.dtype.kind == "f" and (bad := ~np.isfinite(array) | (array != np.floor(array))).any():
        raise ValueError(f"nodes must be integers from 0, but edges holds {array[bad][0]}")
    return array


def distinct_edges(
    edges: NDArray[Any], directed: bool | NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.intp], NDArray[np.intp]]:
    """Return the canonical edges, the row where each first appears, and which each row became."""
    tails, heads = edges.astype(np.int64).T
    turn = (tails > heads) > directed
    tails, heads = np.where(turn, heads, tails), np.where(turn, tails, heads)
    keys, first, inverse = np.unique(tails << 32 | heads, return_index=True, return_inverse=True)
    distinct = np.empty((len(keys), 2), np.int32)
    distinct[:, 0], distinct[:, 1] = keys >> 32, keys & 0xFFFF_FFFF
    return distinct, first, inverse


def split_edges(edges: NDArray[np.int32], sizes: NDArray[Any]) -> list[slice]:
    """Renumber, in place, the sorted edges of consecutive graphs. Return each graph's rows."""
    node_bounds = np.concatenate([[0], np.cumsum(sizes)])
    bounds = np.searchsorted(edges[:, 0], node_bounds)
    edges -= np.repeat(node_bounds[:-1], np.diff(bounds))[:, None]
    return list(map(slice, bounds[:-1].tolist(), bounds[1:].tolist()))
