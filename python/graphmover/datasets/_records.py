"""What a file holds for each graph, and the targets that are chosen from it."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Key = str | int  # A column's name, or its position from 0.

_MISSING = {"", "na", "n/a", "#n/a", "nan"}
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|inf)", re.IGNORECASE | re.ASCII)
_INTEGER = re.compile(r"[-+]?\d{1,18}", re.ASCII)
_FORMATTED = re.compile(r"\W{0,3}\d[\d.,'\s]*\W?")  # Such as 1.234,5 and 12%.
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Record(NamedTuple):
    place: str  # The file, and the line or the record.
    graph: Any  # Anything that as_graphs takes.
    fields: Mapping[Any, Any]


class Cell(NamedTuple):
    place: str
    value: Any


@functools.lru_cache(4096)
def plain_name(name: object) -> str:
    return " ".join(str(name).split()).casefold()


def find_key(wanted: Key, keys: Iterable[Any], place: str) -> Any:
    """Return the key that a name means, in any letter case, or None."""
    keys = list(keys)
    if wanted in keys:
        return wanted
    matches = [key for key in keys if plain_name(key) == plain_name(wanted)]
    if len(matches) > 1:
        raise ValueError(f"{place}: {wanted!r} could be any of {matches}")
    return matches[0] if matches else None


def target_column(name: Key, cells: Sequence[Cell]) -> NDArray[Any]:
    """Return integers, reals or strings. A missing real is NaN; a missing string is an error."""
    texts = ["" if cell.value is None else str(cell.value).strip() for cell in cells]
    texts = [text.replace("\N{MINUS SIGN}", "-") for text in texts]
    if all(map(_INTEGER.fullmatch, texts)):
        return np.array(list(map(int, texts)), np.int64)
    missing = [text.lower() in _MISSING for text in texts]
    words = [k for k, text in enumerate(texts) if not (missing[k] or _NUMBER.fullmatch(text))]
    if words:
        reals = any(_NUMBER.fullmatch(text) and not _INTEGER.fullmatch(text) for text in texts)
        mostly_numbers = 2 * len(words) < missing.count(False)
        if reals or mostly_numbers or all(_FORMATTED.fullmatch(texts[k]) for k in words):
            place, text = cells[words[0]].place, texts[words[0]]
            raise ValueError(f"{place}: its {name!r} is {text[:40]!r}, which is not a plain number")
        if any(missing):
            raise ValueError(f"{cells[missing.index(True)].place}: its {name!r} is missing")
        # Active and active are one class, as first spelled; A and a may well be two.
        first: dict[str, str] = {}
        return np.array([first.setdefault(t.casefold() if t[1:] else t, t) for t in texts])
    _check_decimal_commas(name, cells, texts)
    pairs = zip(texts, missing, strict=True)
    return np.array([math.nan if gap else float(text.replace(",", ".")) for text, gap in pairs])


def _check_decimal_commas(name: Key, cells: Sequence[Cell], texts: list[str]) -> None:
    commas = [k for k, text in enumerate(texts) if "," in text]
    mixed = any("." in text for text in texts)
    if commas and (mixed or all(_THOUSANDS.fullmatch(texts[k]) for k in commas)):
        raise ValueError(
            f"{cells[commas[0]].place}: in its {name!r}, the comma of {texts[commas[0]]!r} may "
            "mark decimals or thousands; write the column with decimal points alone"
        )
