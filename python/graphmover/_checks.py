"""Validation of parameters and arrays, with messages that name them."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def check_integer(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= value <= high:
        bounds = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be {bounds}, not {value}")
    return int(value)


def check_positive(name: str, value: object) -> float:
    if isinstance(value, numbers.Real) and not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return check_real(name, value, 0, math.inf)


def check_real(name: str, value: object, low: float, high: float = 1e30) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value}")
    return float(value)


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def check_float_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float64 or float32, not {np.dtype(dtype)}")
    return np.dtype(dtype)


def real_array(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Return a contiguous float64 array, which may be ``values`` itself."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; fill them first")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype}")
        return np.asarray(array, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must be a dense array of real numbers: {error}") from None


def check_format(owner: object, state: Mapping[str, Any], newest: int) -> None:
    """Refuse a pickle whose layout this release does not know."""
    if state["format"] > newest:
        raise ValueError(
            f"this {type(owner).__name__} was stored in format {state['format']}, but this "
            f"graphmover reads up to format {newest}; upgrade graphmover"
        )


@contextmanager
def numbered_as(places: NDArray[np.intp]) -> Iterator[None]:
    """Make errors about a selection of graphs name their places in the user's list."""
    try:
        yield
    except ValueError as error:
        text = re.sub(r"(?<=graph )\d+", lambda number: str(places[int(number[0])]), str(error))
        raise ValueError(text) from None


def check_neighbours(n_neighbors: object, candidates: int) -> int:
    if (k := check_integer("n_neighbors", n_neighbors, 1)) > candidates:
        raise ValueError(
            f"n_neighbors is {k}, but only {max(candidates, 0)} graphs can be neighbours"
        )
    return k
