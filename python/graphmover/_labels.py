"""Labels in a canonical form, so that equal content is equal in every process."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np

Label: TypeAlias = "int | str | tuple[Label, ...]"

_CANONICAL_TYPES = frozenset((int, str))


def canonical_labels(name: str, labels: Iterable[Any]) -> tuple[Label, ...]:
    """Convert a sequence of labels, or a mapping from 0, 1, 2, ... to them."""
    if isinstance(labels, Mapping):
        labels = in_key_order(name, labels)
    elif isinstance(labels, np.ndarray):
        labels = labels.tolist()
    if isinstance(labels, str | bytes | Set) or not isinstance(labels, Iterable):
        raise TypeError(f"{name} must be a list of labels, not {type(labels).__name__}")
    labels = tuple(labels)
    if _CANONICAL_TYPES.issuperset(map(type, labels)):
        return labels
    return tuple(_canonical(f"{name}[{i}]", label) for i, label in enumerate(labels))


def in_key_order(name: str, labels: Mapping[Any, Any]) -> list[Any]:
    positions = range(len(labels))
    for key in labels:
        if key not in positions:
            raise ValueError(
                f"{name} has the key {key!r}, but its keys must be integers, 0 to {positions[-1]}"
            )
    return [labels[position] for position in positions]


def _canonical(name: str, label: Any) -> Label:
    if isinstance(label, str):
        return str.__str__(label)  # The text itself, whatever a subclass prints.
    if isinstance(label, numbers.Integral | np.bool_):
        return int(label)
    if isinstance(label, tuple | list | np.ndarray):
        parts = label.tolist() if isinstance(label, np.ndarray) else label
        if not isinstance(parts, tuple | list):
            return _canonical(name, parts)
        return tuple(_canonical(name, part) for part in parts)
    if label is None or (isinstance(label, numbers.Real) and label != label):
        raise ValueError(f"{name} is {label}, and a label must not be missing")
    if isinstance(label, numbers.Real):
        if not float(label).is_integer():
            raise ValueError(f"{name} is {label}; labels are categories, real values are features")
        return int(float(label))
    raise TypeError(f"{name} is {label!r}, but labels are strings, integers or tuples of them")


def label_name(label: Label) -> str:
    """Spell a label for the Go core: on one line, and differently from every other label."""
    return ascii(label)
