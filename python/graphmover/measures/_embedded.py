"""Graphs as a measure keeps them, and the jobs that compare them."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._batch import Batch, pack
from .._features import Scaler
from .._jobs import Runner, new_matrix
from ..graph import Graph

Matrix = NDArray[np.float64]


class Recipe(NamedTuple):
    """All that decides a value besides its two graphs: the parameters and what was learned."""

    spec: dict[str, Any]  # The fields of pybind's spec.
    use_edge_labels: bool = False
    scaler: Scaler | None = None  # None if features are not read.

    def with_spec(self, **fields: object) -> Recipe:
        return self._replace(spec=self.spec | fields)

    def as_distances(self) -> Recipe:
        """Have a kernel give its metric. The other measures give distances anyway."""
        return self.with_spec(Metric=True)

    def pack(self, graphs: list[Graph]) -> tuple[Batch, Matrix | None]:
        features = None if self.scaler is None else self.scaler.transform(graphs)
        return pack(graphs, use_edge_labels=self.use_edge_labels), features

    def embed(self, runner: Runner, graphs: list[Graph]) -> Embedded:
        return self.embed_packed(runner, *self.pack(graphs))

    def embed_packed(self, runner: Runner, batch: Batch, features: Matrix | None) -> Embedded:
        arguments = json.dumps(self.spec), [*batch.arrays, features], batch.names
        embedding = runner.run(
            "Embed", *arguments, title="Embedding", unit="level", small=batch.small
        )
        return Embedded(self, batch, features, embedding)


class Embedded(NamedTuple):
    """Graphs ready to compare. The embedding is a cache, made again from the rest on loading."""

    recipe: Recipe
    batch: Batch
    features: Matrix | None
    embedding: NDArray[np.uint8]

    def compare(self, runner: Runner, queries: Embedded, title: str, spare: int = 0) -> Matrix:
        """Return a row of values for each query, if that many spare bytes for each would fit."""
        out = new_matrix(len(queries.batch.nodes), len(self.batch.nodes), 8 + spare)
        source = json.dumps(self.recipe.spec), queries.embedding, self.embedding
        runner.run(
            "Matrix",
            *source,
            out,
            title=title,
            unit="pair",
            small=self.batch.small and queries.batch.small,
        )
        return out

    def keys(self) -> list[bytes]:
        """Return what is equal for graphs that the measure cannot tell apart, or nothing."""
        (keys,) = sections(Runner().run("Keys", self.embedding, title=""), "V24")
        return list(keys.tolist())

    def median(self, runner: Runner, distances: Matrix | None) -> float:
        """Return the median positive distance, read from the matrix if there is one."""
        out, source = np.zeros(1), (json.dumps(self.recipe.spec), self.embedding)
        runner.run(
            "Median",
            *source,
            distances,
            out,
            title="Choosing gamma",
            unit="pair",
            small=self.batch.small,
        )
        return float(out[0])

    def state(self) -> dict[str, Any]:
        spec, use_edge_labels, scaler = self.recipe
        recipe = spec, use_edge_labels, scaler and tuple(scaler)
        return {"recipe": recipe, "batch": self.batch._asdict(), "features": self.features}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Embedded:
        spec, use_edge_labels, scaler = state["recipe"]
        recipe = Recipe(spec, use_edge_labels, scaler and Scaler(*scaler))
        return recipe.embed_packed(Runner(), Batch(**state["batch"]), state["features"])


def exponentiate(runner: Runner, values: Matrix, gamma: float | None) -> Matrix:
    """Turn distances into a kernel, in place. Without a gamma the values are one already."""
    if gamma is not None:
        Runner(runner.workers).run(
            "Exponentiate", values, gamma, title="Kernel", small=values.size <= 10_000
        )
    return values


def sections(blob: NDArray[np.uint8], *dtypes: DTypeLike) -> list[NDArray[Any]]:
    """View the first arrays of a job's result. Each follows its length, padded to 8 bytes."""
    arrays = []
    for dtype in dtypes:
        size = int(blob[:8].view(np.int64)[0])
        arrays.append(np.frombuffer(blob[8 : 8 + size], dtype))
        blob = blob[8 + size + -size % 8 :]
    return arrays
