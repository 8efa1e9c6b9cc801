"""Fills a matrix file with tiles, from wherever they are computed."""

from __future__ import annotations

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._jobs import Runner
from .._matrix_file import MatrixFile
from .._progress import ProgressBar
from ._tiles import Tile, Tiling

Results = Generator[tuple[Tile, NDArray[Any]], None, None]
# Computes some tiles in any order, and may report the pairs done of the one in hand.
Computer = Callable[[Tiling, list[Tile], Callable[[int], None]], Results]

_CELLS_A_STRIP = 1 << 22


def locally(runner: Runner) -> Computer:
    def compute(tiling: Tiling, tiles: list[Tile], watch: Callable[[int], None]) -> Results:
        watched = replace(runner, progress=False, watch=watch)
        for i, strip in groupby(tiles, itemgetter(0)):
            rows = tiling.rows.blocks[i].embed(watched, tiling.recipe)
            yield from ((tile, tiling.compute(watched, tile, rows)) for tile in strip)

    return compute


def fill(file: MatrixFile, tiling: Tiling, compute: Computer, title: str, progress: bool) -> None:
    """Do the steps that the file lacks: a step for each tile, and then for each strip of copies."""
    steps, strips = {tile: step for step, tile in enumerate(tiling.tiles())}, _strips(tiling)
    done = file.resume(tiling.fingerprint(), len(steps) + len(strips))
    tiles = [tile for tile, step in steps.items() if not done[step]]
    total = sum(map(tiling.pairs, steps))
    pairs = total - sum(map(tiling.pairs, tiles))
    with (
        closing(ProgressBar(title, "pair", enabled=progress)) as bar,
        ThreadPoolExecutor(1) as disk,  # It stores one tile while the next is computed.
        closing(compute(tiling, tiles, lambda more: bar.update(pairs + more, total))) as results,
    ):
        storing = disk.submit(lambda: None)
        for tile, values in results:
            storing.result()
            storing = disk.submit(_store, file, tiling, tile, values, steps[tile])
            bar.update(pairs := pairs + tiling.pairs(tile), total)
        storing.result()
    with closing(ProgressBar("Copying to equal graphs", "strip", enabled=progress)) as bar:
        for step, strip in enumerate(strips, len(steps)):
            if not done[step]:
                _copy_to_duplicates(file, tiling, strip)
                file.record(step)
            bar.update(step + 1 - len(steps), len(strips))


def _store(file: MatrixFile, tiling: Tiling, tile: Tile, values: NDArray[Any], step: int) -> None:
    rows, cols = tiling.rows.blocks[tile[0]].items, tiling.cols.blocks[tile[1]].items
    _write(file, rows, cols, values)
    if tiling.symmetric and tile[0] != tile[1]:
        _write(file, cols, rows, values.T)
    file.record(step)


def _write(file: MatrixFile, rows: NDArray[Any], cols: NDArray[Any], values: NDArray[Any]) -> None:
    """The gaps that duplicates leave among the columns get a neighbour's value for now."""
    places = np.searchsorted(cols, np.arange(cols[0], cols[-1] + 1))
    values = np.ascontiguousarray(values)
    lines = values if len(places) == len(cols) else values.take(places, axis=1)
    for row, line in zip(rows.tolist(), lines, strict=True):
        file.write(row, int(cols[0]), line)


def _strips(tiling: Tiling) -> list[NDArray[np.intp]]:
    """Return the rows that hold a duplicate's values, in steps."""
    rows, (height, width) = tiling.rows.originals, tiling.shape
    stale = np.flatnonzero((rows != np.arange(height)) | _has_duplicate_columns(tiling))
    size = max(_CELLS_A_STRIP // max(width, 1), 1)
    return [stale[start : start + size] for start in range(0, len(stale), size)]


def _has_duplicate_columns(tiling: Tiling) -> bool:
    return sum(len(block.items) for block in tiling.cols.blocks) < tiling.shape[1]


def _copy_to_duplicates(file: MatrixFile, tiling: Tiling, rows: NDArray[np.intp]) -> None:
    """This reads only cells that tiles wrote and leaves those as they are, so it can be redone."""
    for row, original in zip(rows.tolist(), tiling.rows.originals[rows].tolist(), strict=True):
        file.write(row, 0, file.read(original).take(tiling.cols.originals))
