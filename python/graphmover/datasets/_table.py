"""Text files of numbers, with errors that name the file and the line."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from ._bytes import decode

_SEPARATORS_TO_SPACES = str.maketrans(',;\t"', "    ")
# Beside another separator, a comma between digits can only be a decimal mark.
_OTHER_SEPARATOR = re.compile(r"[\d\"] *[;\t] *[-+\d\"]")
_EMPTY_CELL = re.compile(r"[,;\n] *[,;] *[-+.\d]")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


class Table:
    """Rows of numbers. Empty rows, and titles above the first row, are passed over."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        text = decode(name, content)
        if empty := _EMPTY_CELL.search("\n" + text):
            line = text.count("\n", 0, empty.end() - 1) + 1
            raise ValueError(f"{name}, line {line}: it has an empty cell")
        if (";" in text or "\t" in text) and _OTHER_SEPARATOR.search(text):
            text = _DECIMAL_COMMA.sub(".", text)
        self._text = text.translate(_SEPARATORS_TO_SPACES)
        self.values = self._parse()

    def __len__(self) -> int:
        return len(self.values)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's line number and cells, slowly: this serves errors and the first row."""
        started = False
        for number, line in enumerate(io.StringIO(self._text), start=1):
            cells = line.split()
            started = started or (bool(cells) and not _is_title(cells))
            if started and cells:
                yield number, cells

    def _parse(self) -> NDArray[np.float64]:
        first_line, first_cells = next(self._rows(), (0, []))
        if not first_cells:
            if self._text.strip():
                raise ValueError(f"{self.name}, line 1: the file has text, but no rows of numbers")
            return np.empty((0, 1))
        try:
            lines = io.StringIO(self._text)
            return np.loadtxt(lines, ndmin=2, comments=None, skiprows=first_line - 1)
        except ValueError as error:
            for row, (_, cells) in enumerate(self._rows()):
                if len(cells) != len(first_cells):
                    self.fail(row, f"it has {len(cells)} values, not {len(first_cells)} as above")
                for cell in cells:
                    if not _is_number(cell):
                        self.fail(row, f"{cell[:40]!r} is not a number")
            raise ValueError(f"{self.name}: {error}") from None

    def fail(self, row: int, cause: str) -> NoReturn:
        """Raise an error about a row, which may be the one after the last."""
        line = next(islice(self._rows(), row, None), (self._text.rstrip().count("\n") + 2,))[0]
        raise ValueError(f"{self.name}, line {line if self._text.strip() else 1}: {cause}")

    def require(self, good: NDArray[np.bool_], cause: str) -> None:
        """Fail at the first cell that is not good. ``{}`` in the cause stands for its value."""
        if not good.all():
            row, column = np.argwhere(~good.reshape(len(self), -1))[0]
            self.fail(int(row), cause.format(f"{self.values[row, column]:.15g}"))

    def require_rows(self, expected: int, of: str) -> None:
        if len(self) != expected:
            self.fail(min(len(self), expected), f"it has {len(self)} rows for {expected} {of}")

    def whole(self) -> NDArray[np.bool_]:
        """Tell which cells hold an integer that was read exactly."""
        exact: NDArray[np.bool_] = np.abs(self.values) < 2**53
        exact &= self.values == np.floor(self.values)
        return exact

    def integers(self, columns: int | None = None) -> NDArray[np.int64]:
        if len(self) and columns not in (None, self.values.shape[1]):
            self.fail(0, f"it has {self.values.shape[1]} values, not {columns}")
        self.require(self.whole(), "{} is not an integer of at most 15 digits")
        return self.values.astype(np.int64).reshape(len(self), columns or self.values.shape[1])


def _is_title(cells: list[str]) -> bool:
    """Tell words from a damaged row of numbers, which must not be passed over."""
    words = [cell for cell in cells if re.search(r"[^\W\d]", cell) and not _is_number(cell)]
    return 2 * len(words) > len(cells) or not re.search(r"\w", "".join(cells))


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return cell.isascii() and "_" not in cell  # float() takes more than NumPy does.
