"""A matrix cut into tiles, which a file or a cluster takes one at a time.

A value belongs to its two graphs, so a tile embeds just its own rows and columns. Neither
the matrix nor the embedding of all the graphs is ever in memory.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._batch import Batch
from .._checks import numbered_as
from .._jobs import Runner
from .._progress import ProgressBar
from ..graph import Graph
from ._embedded import Embedded, Matrix, Recipe, exponentiate

Tile = tuple[int, int]  # A block of the rows, and a block of the columns.

_BLOCKS, _SMALLEST_BLOCK, _LARGEST_BLOCK = 16, 128, 2048


class Block(NamedTuple):
    """The graphs that are compared, of a range of them."""

    items: NDArray[np.intp]
    batch: Batch
    features: Matrix | None

    def embed(self, runner: Runner, recipe: Recipe) -> Embedded:
        return recipe.embed_packed(replace(runner, watch=None), self.batch, self.features)


class Axis(NamedTuple):
    """The rows or the columns."""

    blocks: list[Block]
    originals: NDArray[np.intp]  # For each graph, the one whose values it takes: mostly itself.

    @classmethod
    def of(cls, runner: Runner, recipe: Recipe, graphs: list[Graph], *, merge: bool) -> Axis:
        """With ``merge``, only the first of equal graphs is in a block."""
        size = min(max(-(-len(graphs) // _BLOCKS), _SMALLEST_BLOCK), _LARGEST_BLOCK)
        axis, quiet = cls([], np.arange(len(graphs))), replace(runner, progress=False)
        first_with: dict[bytes, int] = {}
        with closing(ProgressBar("Packing", "graph", enabled=runner.progress)) as bar:
            for start in range(0, len(graphs), size):
                items = axis.originals[start : start + size].copy()
                # Embedding now also finds any bad graph before hours of work.
                with numbered_as(items):
                    embedded = recipe.embed(quiet, graphs[start : start + size])
                packed = embedded.batch, embedded.features
                for item, key in enumerate(embedded.keys() if merge else [], start):
                    axis.originals[item] = first_with.setdefault(key, item)
                if len(kept := items[axis.originals[items] == items]) < len(items):
                    packed = recipe.pack([graphs[item] for item in kept])
                if len(kept):
                    axis.blocks.append(Block(kept, *packed))
                bar.update(start + len(items), len(graphs))
        return axis


@dataclass(frozen=True)
class Tiling:
    """All that decides a matrix, in packed form."""

    recipe: Recipe
    gamma: float | None  # If the values are distances that must become a kernel.
    dtype: np.dtype[Any]
    rows: Axis
    cols: Axis  # The same object, if the matrix is symmetric.

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows.originals), len(self.cols.originals)

    @property
    def symmetric(self) -> bool:
        return self.rows is self.cols

    def tiles(self) -> Iterator[Tile]:
        """Yield the tiles to compute: of a symmetric matrix, only the upper half."""
        for i in range(len(self.rows.blocks)):
            yield from ((i, j) for j in range(i * self.symmetric, len(self.cols.blocks)))

    def pairs(self, tile: Tile) -> int:
        height, width = len(self.rows.blocks[tile[0]].items), len(self.cols.blocks[tile[1]].items)
        return height * (width + 1) // 2 if self._on_diagonal(tile) else height * width

    def _on_diagonal(self, tile: Tile) -> bool:
        return self.symmetric and tile[0] == tile[1]

    def compute(self, runner: Runner, tile: Tile, rows: Embedded | None = None) -> NDArray[Any]:
        """Return a tile's values. A caller can keep the rows' embedding for a row of tiles."""
        rows = rows or self.rows.blocks[tile[0]].embed(runner, self.recipe)
        same = self._on_diagonal(tile)
        cols = rows if same else self.cols.blocks[tile[1]].embed(runner, self.recipe)
        values = cols.compare(runner, rows, "")
        return exponentiate(runner, values, self.gamma).astype(self.dtype, copy=False)

    def fingerprint(self) -> bytes:
        """Equal fingerprints promise equal tiles."""
        settings = version("graphmover"), self.recipe, self.gamma, self.dtype.str, self.symmetric
        digest = hashlib.sha256(json.dumps(settings).encode())
        for axis in (self.rows,) if self.symmetric else (self.rows, self.cols):
            digest.update(b"%d " % len(axis.originals) + axis.originals.tobytes())
            for items, batch, features in axis.blocks:
                arrays = [a.tobytes() for a in (items, *batch.arrays, features) if a is not None]
                digest.update(b"%r %a" % (list(map(len, arrays)), batch.names) + b"".join(arrays))
        return digest.digest()
