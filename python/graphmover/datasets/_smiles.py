"""Tables of SMILES, as people save them."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..convert import parse_smiles
from ._records import Key, Record, find_key, plain_name

_LINES_SEARCHED = 100


class _Layout(NamedTuple):
    separator: str
    first_line: int  # Of the molecules, from 0.
    header: list[str] | None
    column: int  # Of the SMILES.


def read_table(name: str, text: str, smiles: Key | None, *, is_smi: bool) -> Iterator[Record]:
    """A row's fields go by the header's names, or without one by position."""
    lines = list(io.StringIO(text))
    if is_smi:
        lines = ["" if line.startswith("#") else line.strip(" ") for line in lines]
    separators = ("\t" if "\t" in text else " ") if is_smi else ",;\t|"
    if isinstance(smiles, int):
        layout = _headerless(lines, separators, smiles)
    elif found := _find_header(name, lines, separators, smiles):
        layout = found
    elif is_smi and smiles is None:
        layout = _headerless(lines, separators, 0)
    else:
        first = next((line.strip() for line in lines if line.strip()), "")
        raise ValueError(
            f"{name} has no column named {smiles or 'SMILES'!r}; it starts {first[:100]!r}. Name "
            "the column with smiles=, or give its position from 0 if there is no header"
        )
    header = layout.header or []
    names = _unique(header)
    for number, cells in _rows(name, lines, layout.separator, layout.first_line):
        place = f"{name}, line {number}"
        # A .smi file's last column is a name, which may hold spaces.
        if header and any(cells[len(header) :]) and not (is_smi and _ends_in_name(header)):
            raise ValueError(f"{place}: it has {len(cells)} cells, but the header {len(header)}")
        cells += [""] * (max(len(header), layout.column + 1) - len(cells))
        fields: dict[Any, str] = dict(zip(names, cells, strict=False))
        yield Record(place, cells[layout.column], fields if header else dict(enumerate(cells)))


def _ends_in_name(header: list[str]) -> bool:
    return plain_name(header[-1]) in ("name", "title")


def _unique(header: list[str]) -> list[str]:
    """Pad repeated names with spaces, so that asking for one is ambiguous."""
    counts = Counter(header)
    return [
        name + " " * (k + 1) if name and counts[name] > 1 else name for k, name in enumerate(header)
    ]


def _rows(
    name: str, lines: list[str], separator: str, start: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with its line number."""
    rest = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        number = start + 1
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {number}: check its quotation marks ({error})") from None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(_rows("", [line], separator, 0), (0, []))[1]
    except ValueError:
        return []


def _headerless(lines: list[str], separators: str, column: int) -> _Layout:
    first = next(filter(str.strip, lines), "")
    return _Layout(max(separators, key=lambda s: len(_cells(first, s))), 0, None, column)


def _find_header(
    name: str, lines: list[str], separators: str, smiles: str | None
) -> _Layout | None:
    """A title may mention SMILES too, so prefer a row that has a molecule under it."""
    filled = [k for k, line in enumerate(lines[:_LINES_SEARCHED]) if line.strip(" \n" + separators)]
    candidates = []
    for k, below in zip(filled, [*filled[1:], None], strict=False):
        for separator in sorted(separators, key=lambda s: -len(_cells(lines[k], s))):
            header = _cells(lines[k], separator)
            columns = _smiles_columns(name, header, smiles)
            row = [] if below is None else _cells(lines[below], separator)
            valid = [column for column in columns if _is_molecule(row[column : column + 1])]
            if len(valid) > 1:
                choices = ", ".join(repr(header[column]) for column in valid)
                raise ValueError(f"{name} has SMILES under {choices}; choose one with smiles=")
            if valid:
                return _Layout(separator, k + 1, header, valid[0])
            candidates += [_Layout(separator, k + 1, header, column) for column in columns]
    # The first molecule is bad. The shortest name is the likeliest header, and reading says why.
    return min(candidates, key=lambda c: len((c.header or [])[c.column]), default=None)


def _smiles_columns(name: str, header: list[str], smiles: str | None) -> list[int]:
    names = _unique(header)
    if (exact := find_key(smiles or "smiles", names, name)) is not None:
        return [names.index(exact)]
    return [] if smiles else [k for k, cell in enumerate(header) if "smiles" in cell.lower()]


def _is_molecule(cell: list[str]) -> bool:
    try:
        return bool(cell and parse_smiles(cell[0]))
    except ValueError:
        return False
