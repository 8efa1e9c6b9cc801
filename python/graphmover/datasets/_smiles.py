"""Tables of SMILES, as people save them."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..convert import parse_smiles
from ._records import Key, Record, find_key, plain_name

_LINES_SEARCHED, _ROWS_TRIED = 100, 10


class _Layout(NamedTuple):
    separator: str
    first_line: int  # Of the molecules, from 0.
    header: list[str]
    column: int  # Of the SMILES.


def read_table(name: str, text: str, suffix: str, smiles: Key | None) -> Iterator[Record]:
    """A row's fields go by the header's names, or without one by position."""
    lines, is_smi = list(io.StringIO(text)), suffix.startswith(".smi")
    if is_smi:
        lines = ["" if line.startswith("#") else line.strip(" ") for line in lines]
    separators = ",;\t|" + " " * ((is_smi or suffix == ".txt") and "\t" not in text)
    layout = _find_layout(name, lines, separators, smiles, is_smi=is_smi)
    names, width = _unique(layout.header), len(layout.header)
    for number, cells in _rows(name, lines, layout.separator, layout.first_line):
        place, width = f"{name}, line {number}", width or len(cells)
        if layout.separator == " " and names and plain_name(names[-1]) in ("name", "title"):
            cells[width - 1 :] = [" ".join(cells[width - 1 :])]
        if names and any(cells[width:]):
            raise ValueError(f"{place}: it has {len(cells)} cells, but the header {width}")
        ragged = layout.separator == " " and not names and len(cells) != width
        cells += [""] * (max(width, layout.column + 1) - len(cells))
        fields: dict[Any, Any] = dict(zip(names or range(len(cells)), cells, strict=False))
        if ragged:  # As names with spaces make them. It matters only if a target is read.
            fields = dict.fromkeys(fields, ValueError("its columns differ from the first row's"))
        yield Record(place, cells[layout.column], fields)


def _unique(header: list[str]) -> list[str]:
    """Pad repeated names with spaces, so that asking for one is ambiguous."""
    counts = Counter(header)
    return [name + " " * (k + 1) * bool(name and counts[name] > 1) for k, name in enumerate(header)]


def _rows(
    name: str, lines: list[str], separator: str, start: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with its line number."""
    rest = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for row in reader:
            # In a table of one column, pandas writes "" for a missing value.
            if any(cells := [cell.strip() for cell in row]) or lines[number - 1].strip() == '""':
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {number}: check its quotation marks ({error})") from None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(_rows("", [line], separator, 0), (0, []))[1]
    except ValueError:
        return []


def _has_molecule(line: str, layout: _Layout) -> bool:
    try:
        return bool(parse_smiles(_cells(line, layout.separator)[layout.column]))
    except (ValueError, IndexError):
        return False


def _find_layout(
    name: str, lines: list[str], separators: str, smiles: Key | None, *, is_smi: bool
) -> _Layout:
    """Of the ways to read the first rows, take the one that finds the most molecules."""
    filled = [k for k, line in enumerate(lines[:_LINES_SEARCHED]) if line.strip(" \n" + separators)]
    first = lines[filled[0]] if filled else ""
    column = smiles if isinstance(smiles, int) else 0
    layouts = [_Layout(separator, 0, [], column) for separator in separators]
    if not (isinstance(smiles, int) or (is_smi and any(_has_molecule(first, x) for x in layouts))):
        headers = _headers(name, lines, filled, separators, smiles)
        if is_smi:  # A header is optional here, and a molecule's name may mention SMILES.
            headers = [
                x for x in headers if _is_exact(x) or (x.column == 0 and " " not in x.header[0])
            ]
        layouts = headers or layouts * is_smi
    if not layouts:
        raise ValueError(
            f"{name} has no column named {smiles or 'SMILES'!r}; it starts {first.strip()[:80]!r}. "
            "Name the column with smiles=, or give its position from 0 if there is no header"
        )
    rows = [lines[k] for k in filled if k >= layouts[0].first_line][:_ROWS_TRIED]
    molecules = [sum(_has_molecule(row, layout) for row in rows) for layout in layouts]
    widths = [len(layout.header or _cells(first, layout.separator)) for layout in layouts]
    best = layouts[max(range(len(layouts)), key=lambda k: (molecules[k], widths[k]))]
    rivals = [x for x, n in zip(layouts, molecules, strict=True) if n and x[0] == best.separator]
    if len(rivals) > 1:
        choices = ", ".join(repr(x.header[x.column]) for x in rivals)
        raise ValueError(f"{name} has SMILES under {choices}; choose one with smiles=")
    return best


def _headers(
    name: str, lines: list[str], filled: list[int], separators: str, smiles: str | None
) -> list[_Layout]:
    """Titles and bad rows may mention SMILES too, so take the likeliest line above any molecule."""
    found: list[_Layout] = []
    for k in filled:
        if any(_has_molecule(lines[k], layout) for layout in found):
            break
        headers = [(separator, _cells(lines[k], separator)) for separator in separators]
        here = [
            _Layout(separator, k + 1, header, column)
            for separator, header in headers
            for column in _smiles_columns(name, header, smiles)
        ]
        found = max(found, here, key=_likelihood)
    return found


def _likelihood(layouts: list[_Layout]) -> tuple[bool, int]:
    """A title is narrower than the header, and a row is no wider."""
    return max(((_is_exact(x), sum(map(bool, x.header))) for x in layouts), default=(False, 0))


def _is_exact(layout: _Layout) -> bool:
    return plain_name(layout.header[layout.column]) == "smiles"


def _smiles_columns(name: str, header: list[str], smiles: str | None) -> list[int]:
    names = _unique(header)
    if (exact := find_key(smiles or "smiles", names, name)) is not None:
        return [names.index(exact)]
    return [] if smiles else [k for k, cell in enumerate(header) if "smiles" in cell.lower()]
