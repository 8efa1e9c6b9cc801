"""Distances, kernels and neighbour search on a Dask cluster.

The graphs are packed into one object that each worker fetches once. A task is a tile, on one
thread. Workers need graphmover, but no file system in common with the client.
"""

from __future__ import annotations

import operator
import threading
import uuid
from collections.abc import Callable, Iterable
from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._checks import check_neighbours
from ._jobs import Runner
from ._matrix_file import PathLike
from ._optional import require
from .measures._embedded import Matrix, Recipe
from .measures._measure import Measure
from .measures._request import Request
from .measures._search import Indexed
from .measures._tiles import Axis, Block, Tile, Tiling
from .measures._to_file import Computer, Results
from .measures.transport import measure_or_default

__all__ = ["distances", "kernel", "kneighbors"]

_TILES_A_THREAD = 4  # In flight, so that results never pile up faster than the disk takes them.


def distances(
    measure: Measure,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    client: Any = None,
    out: PathLike | None = None,
    *,
    dtype: DTypeLike = np.float64,
) -> Any:
    """Return ``measure.distances(X, Y)``, bit for bit, as a lazy Dask array.

    Parameters
    ----------
    measure, X, Y, dtype
        As for a measure's ``distances``.
    client : dask.distributed.Client, optional
        By default the current one. The array lives on it, so compute it while that is open,
        and with ``client.compute`` if it is not the current one.
    out : path, optional
        A .npy file on the client's machine. The call then fills it, resumably, and returns a
        memory map, as a measure's does; either can resume the other's work.
    """
    return _matrix(_client(client), _request(measure, X, Y, dtype, kernel=False), out)


def kernel(
    measure: Measure,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    client: Any = None,
    out: PathLike | None = None,
    *,
    dtype: DTypeLike = np.float64,
) -> Any:
    """Return ``measure.kernel(X, Y)`` as `distances` does. The client chooses gamma first."""
    return _matrix(_client(client), _request(measure, X, Y, dtype, kernel=True), out)


def kneighbors(
    measure: Measure,
    X: Iterable[Any],
    Y: Iterable[Any] | None = None,
    client: Any = None,
    *,
    n_neighbors: int = 5,
) -> tuple[Any, Any]:
    """Start ``NearestGraphs(measure, n_neighbors).fit(Y).kneighbors(X)`` on the cluster.

    Without Y, each graph of X gets its neighbours among the others. Every worker indexes all
    of Y. The distances and indices return as two Dask arrays, which share one search.
    """
    client, array = _client(client), require("dask.array")
    request, own = _request(measure, X, Y, np.float64, kernel=False), Y is None
    k = check_neighbours(n_neighbors, len(request.cols) - own)
    recipe = request.recipe()
    queries = Axis.of(request.runner, recipe, request.rows, merge=False).blocks
    if not queries:
        return array.zeros((0, k)), array.zeros((0, k), dtype=np.int64)
    reference = Block(np.arange(len(request.cols)), *recipe.pack(request.cols))
    search, name = _send(client, _Search(recipe, reference, queries, k, own)), _name("search")
    searches = {(name, b): (_Search.run, search, b) for b in range(len(queries))}
    chunks, arrays = (tuple(len(block.items) for block in queries), (k,)), []
    for part, dtype in enumerate([np.float64, np.int64]):
        label = _name("neighbours")
        tasks = {(label, b, 0): (operator.getitem, (name, b), part) for _, b in searches}
        arrays.append(array.Array(searches | tasks, label, chunks, dtype=dtype))
    found, indices = client.persist(arrays)
    return found, indices


def _client(client: Any) -> Any:
    distributed = require("distributed")
    if not isinstance(client, distributed.Client | None):
        raise TypeError(f"client must be a dask.distributed.Client, not {client!r}")
    client = client or distributed.default_client()
    if others := set(client.run(version, "graphmover").values()) - {version("graphmover")}:
        raise ValueError(f"a worker has graphmover {others.pop()}, not {version('graphmover')}")
    return client


def _request(measure: Measure, X: Any, Y: Any, dtype: DTypeLike, *, kernel: bool) -> Request:
    return Request.of(measure_or_default(measure), X, Y, dtype, kernel=kernel)


def _name(kind: str) -> str:
    return f"graphmover-{kind}-{uuid.uuid4().hex}"


def _send(client: Any, packed: object) -> Any:
    """Unlike scattered data, a task's result is made again if every worker that has it dies."""
    with require("dask").config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        return client.submit(operator.getitem, [packed], 0, key=_name("graphs"))


def _matrix(client: Any, request: Request, out: PathLike | None) -> Any:
    if out is not None:
        return request.to_file(out, _on_cluster(client))
    array, tiling = require("dask.array"), request.tiling(merge=False)
    if 0 in tiling.shape:
        return array.zeros(tiling.shape, dtype=tiling.dtype)
    sent, name, tasks = _send(client, tiling), _name("tile"), dict[Any, Any]()
    for i, j in tiling.tiles():
        tasks[name, i, j] = _compute, sent, i, j
        if tiling.symmetric and i != j:
            tasks[name, j, i] = np.transpose, (name, i, j)
    chunks = [tuple(len(b.items) for b in axis.blocks) for axis in (tiling.rows, tiling.cols)]
    return array.Array(tasks, name, tuple(chunks), dtype=tiling.dtype)


def _compute(tiling: Tiling, i: int, j: int) -> NDArray[Any]:
    return tiling.compute(Runner(), (i, j))


def _on_cluster(client: Any) -> Computer:
    def compute(tiling: Tiling, tiles: list[Tile], _: Callable[[int], None]) -> Results:
        sent, name, waiting = _send(client, tiling), _name("tile"), iter(tiles)
        running = require("distributed").as_completed(loop=client.loop)
        try:
            for _tile in tiles:
                room = _TILES_A_THREAD * max(sum(client.nthreads().values()), 1) - running.count()
                for tile in islice(waiting, max(room, 0)):
                    running.add(client.submit(_compute, sent, *tile, key=(name, *tile)))
                future = next(running)
                yield future.key[1:], future.result()
        finally:
            if client.status == "running":
                client.cancel(sent)  # And with it every tile.

    return compute


class _Search:
    """Travels packed, and builds its index on each worker's first task."""

    def __init__(
        self, recipe: Recipe, reference: Block, queries: list[Block], k: int, own: bool
    ) -> None:
        self._packed = recipe, reference, queries, k, own
        self._lock = threading.Lock()
        self._indexed: Indexed | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, self._packed

    def run(self, block: int) -> tuple[Matrix, NDArray[np.int64]]:
        (recipe, reference, queries, k, own), runner = self._packed, Runner()
        with self._lock:
            self._indexed = self._indexed or Indexed.of(runner, reference.embed(runner, recipe))
        found = self._indexed.search(runner, queries[block].embed(runner, recipe), k + own)
        return (found.without_selves(queries[block].items[0]) if own else found).nearest(k)
