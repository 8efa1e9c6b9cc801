"""Reads PyTorch Geometric's graphs and datasets."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._labels import Label
from ._parts import Options, Parts

_NOT_OF_NODES = {"y", "num_nodes", "edge_index", "batch", "ptr"}
_WIDEST_TABLE = 512


class Fields(dict[str, Any]):
    """The attributes of a ``Data``, with NumPy arrays for its tensors."""


def read_data(data: Any, options: Options) -> Parts:
    # A tensor's conversion and Data's own accessors each cost more than a graph's other steps.
    stored = data._store._mapping
    fields = Fields({name: _plain(value) for name, value in stored.items() if name != "y"})
    if "x" not in fields:
        fields["num_nodes"] = data.num_nodes
    return read_fields(fields, options)


def each_graph(dataset: Any) -> Iterator[Any]:
    """Slice an in-memory dataset's arrays directly: making each ``Data`` takes far longer."""
    in_memory = sys.modules["torch_geometric.data"].InMemoryDataset
    plain = type(dataset).get is in_memory.get and dataset.transform is None and dataset.slices
    whole: Any = dataset._data if plain else None
    sizes = getattr(whole, "_num_nodes", None)
    if not plain or not _is_data(whole) or (whole.x is None and sizes is None):
        yield from dataset
        return
    columns = {name: (_plain(whole[name]), _plain(at)) for name, at in dataset.slices.items()}
    for g in dataset.indices():
        fields = Fields(num_nodes=sizes and sizes[g])
        for name, (values, at) in columns.items():
            if not isinstance(values, np.ndarray):
                fields[name] = values[g] if isinstance(values, list) else None
            elif "index" in name or name == "face":  # These are joined along their last axis.
                fields[name] = values[..., at[g] : at[g + 1]]
            else:
                fields[name] = values[at[g] : at[g + 1]]
        yield fields


def _is_data(value: object) -> bool:
    return isinstance(value, sys.modules["torch_geometric.data"].Data)


def _plain(value: Any) -> Any:
    if not hasattr(type(value), "is_sparse"):
        return value
    try:
        return value.numpy()
    except (TypeError, RuntimeError):  # It is sparse, on a GPU, or has a gradient.
        return value.numpy(force=True) if str(value.layout) == "torch.strided" else None


def read_fields(fields: Fields, options: Options) -> Parts:
    if fields.get("x", 0) is None or "adj_t" in fields or "adj" in fields:
        raise ValueError("it must have a dense x, if any, and its edges in edge_index")
    ends = np.asarray(fields.get("edge_index", ()))
    if ends.size == 0:
        ends = np.empty((2, 0), int)
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
        raise ValueError(f"edge_index must be integers in 2 rows, not {ends.dtype} {ends.shape}")
    n_nodes = len(fields["x"]) if "x" in fields else int(fields["num_nodes"] or 0)
    if n_nodes == 0:
        return Parts(0, ends[0], ends[1], None)

    nodes, edges = {}, {}
    for name, values in fields.items():
        if name not in _NOT_OF_NODES and _has_rows(values):
            if len(values) == n_nodes and not name.startswith("edge"):
                nodes[name] = values
            if len(values) == ends.shape[1]:
                edges[name] = values
    if "x" in nodes and options.node_features != "x":
        categories = _categories(nodes["x"])
        nodes.setdefault(*("features", nodes["x"]) if categories is None else ("label", categories))
        if options.node_label is None and options.node_features is None:
            nodes = {name: nodes[name] for name in ("label", "features") if name in nodes}
    edges.pop("label", None)  # It is the nodes', even if the edges are as many.
    if "edge_attr" in edges:
        edges["label"] = edges["edge_attr"]
    return Parts(
        n_nodes,
        ends[0],
        ends[1],
        None,
        options.labels(nodes, lambda name: _categories(nodes[name]) or nodes[name]),
        options.features(nodes, nodes.__getitem__),
        options.edge_labels(edges, lambda name: _categories(edges[name])) if ends.size else None,
    )


def _has_rows(values: object) -> bool:
    return isinstance(values, list) or (isinstance(values, np.ndarray) and values.ndim > 0)


def _categories(values: NDArray[Any] | list[Label]) -> list[Label] | None:
    """Return a label for each row: a one-hot row's column, or else its integers. None if real."""
    if isinstance(values, list):
        return values
    rows = values.reshape(len(values), -1)
    real, width = rows.dtype.kind == "f", rows.shape[1]
    if width == 0 or (width == 1 and not real):
        return rows.ravel().tolist() or None
    hot = rows.argmax(axis=1)
    labels: list[Label] = hot.tolist()
    if (
        width <= _WIDEST_TABLE
        and _identity(width, rows.dtype).take(hot, 0).tobytes() == rows.tobytes()
    ):
        return labels  # The usual case, in the fewest calls.
    one_hot = (rows == (hot[:, None] == np.arange(width))).all(axis=1)
    if one_hot.all():
        return labels
    if real and (width == 1 or not ((rows == 0) | (rows == 1)).all()):
        return None
    listed = zip(one_hot.tolist(), labels, rows.astype(int).tolist(), strict=True)
    return [column if is_hot else tuple(row) for is_hot, column, row in listed]


@functools.lru_cache(16)
def _identity(width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.eye(width, dtype=dtype)
