"""Embedded graphs with the index that searches them."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jobs import Runner, require_memory
from ._embedded import Embedded, Matrix, sections

_NEIGHBOUR = np.dtype([("index", "i8"), ("distance", "f8")])


class Found(NamedTuple):
    """Each query's neighbours, nearest first, in compressed sparse rows."""

    distances: NDArray[np.float64]
    indices: NDArray[np.int64]
    starts: NDArray[np.int64]

    @property
    def rows(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def without_selves(self, first: int = 0) -> Found:
        """Drop each query from its own neighbours, the queries being the graphs from ``first``."""
        kept = self.indices != self.rows + first
        starts = np.concatenate([[0], np.cumsum(kept)])[self.starts]
        return Found(self.distances[kept], self.indices[kept], starts)

    def nearest(self, k: int) -> tuple[Matrix, NDArray[np.int64]]:
        places = self.starts[:-1, None] + np.arange(k)
        return self.distances[places], self.indices[places]


class Indexed(NamedTuple):
    embedded: Embedded
    lookup: NDArray[np.uint8]

    @classmethod
    def of(cls, runner: Runner, embedded: Embedded) -> Indexed:
        spec = json.dumps(embedded.recipe.spec)
        return cls(embedded, runner.run("Index", spec, embedded.embedding, title="Indexing"))

    def state(self) -> dict[str, Any]:
        return self.embedded.state()

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Indexed:
        return cls.of(Runner(), Embedded.restored(state))

    def search(
        self,
        runner: Runner,
        queries: Embedded,
        k: int = 0,
        radius: float = math.inf,
        *,
        ties: bool = False,
    ) -> Found:
        """The parameters are the fields of Go's ``pairwise.Query``."""
        spec = json.dumps(self.embedded.recipe.as_distances().spec)
        source = spec, queries.embedding, self.embedded.embedding, self.lookup
        small = self.embedded.batch.small and queries.batch.small
        result = runner.run(
            "Nearest", *source, k, radius, ties, title="Searching", unit="graph", small=small
        )
        require_memory(3 * len(result), "arranging the neighbours")
        starts, found = sections(result, "i8", _NEIGHBOUR)
        return Found(found["distance"].copy(), found["index"].copy(), starts.copy())
