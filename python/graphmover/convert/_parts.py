"""What a reader takes from an object, and the options that guide it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import check_flag, real_array
from .._labels import Label, canonical_labels
from ..graph import feature_matrix

Names = str | Sequence[str] | None
Labels = tuple[Label, ...] | None
Column = Callable[[str], Any]  # Gives an attribute's value for each node, or each edge.


class Parts(NamedTuple):
    """A graph whose labels and features are canonical, but whose arcs may repeat in any order."""

    n_nodes: int
    tails: Sequence[int] | NDArray[Any]
    heads: Sequence[int] | NDArray[Any]
    directed: bool | None  # None if the source cannot say, so that its arcs must be symmetric.
    labels: Labels = None
    features: NDArray[np.float64] | None = None
    edge_labels: Labels = None


@dataclass(frozen=True)
class Options:
    """The parameters of `as_graphs`, and how they pick among an object's attributes."""

    node_label: Names = None
    edge_label: Names = None
    node_features: Names = None
    directed: bool | None = None

    def __post_init__(self) -> None:
        for name in "node_label", "edge_label", "node_features":
            value = getattr(self, name)
            if value is not None and not (_listed(value) and {*map(type, _listed(value))} == {str}):
                raise TypeError(f"{name} must name an attribute, or list some, not {value!r}")
        if self.directed is not None:
            check_flag("directed", self.directed)

    @functools.cached_property
    def _foreign_names(self) -> list[str]:
        names = map(_listed, (self.node_label, self.edge_label, self.node_features))
        return [name for name in chain(*names) if name not in ("label", "degree", "features")]

    def refuse_names(self, besides: str = "") -> None:
        """For a source whose labels and features have no names to choose among."""
        for name in self._foreign_names:
            if name != besides:
                raise ValueError(f"it has no attribute {name!r}, nor any others to choose from")

    def labels(self, attributes: Collection[str], column: Column) -> Labels:
        if self.node_label == "degree":
            return None
        if self.node_label is not None:
            return _labels("node", self.node_label, attributes, column)
        if "label" in attributes:
            return canonical_labels("label", column("label"))
        if set(attributes) - {"features", *_listed(self.node_features)}:
            raise ValueError(
                f"its nodes have the attributes {_spell(attributes)}, but none named 'label'; "
                'choose one with as_graphs(graphs, node_label=...), or pass node_label="degree"'
            )
        return None

    def features(self, attributes: Collection[str], column: Column) -> NDArray[np.float64] | None:
        if self.node_features is None:
            return feature_matrix(column("features")) if "features" in attributes else None
        columns = _columns("node", self.node_features, attributes, column)
        return feature_matrix(np.column_stack([real_array("features", c) for c in columns]))

    def edge_labels(self, attributes: Collection[str], column: Column) -> Labels:
        if self.edge_label is not None:
            return _labels("edge", self.edge_label, attributes, column)
        try:  # Nobody asked for them, so ones that are unusable must not stop the work.
            return canonical_labels("label", column("label")) if "label" in attributes else None
        except (ValueError, TypeError):
            return None


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names if isinstance(names, Sequence) else []


def _spell(attributes: Collection[str]) -> str:
    return ", ".join(sorted(map(repr, attributes)))


def _columns(kind: str, names: Names, attributes: Collection[str], column: Column) -> list[Any]:
    for name in _listed(names):
        if name not in attributes:
            others = f"only {_spell(attributes)}" if attributes else "nor any other"
            raise ValueError(f"its {kind}s have no attribute {name!r}, {others}")
    return [column(name) for name in _listed(names)]


def _labels(kind: str, names: Names, attributes: Collection[str], column: Column) -> Labels:
    columns = map(canonical_labels, _listed(names), _columns(kind, names, attributes, column))
    return next(columns) if len(_listed(names)) == 1 else tuple(zip(*columns, strict=True))
