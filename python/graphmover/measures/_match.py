"""The plan behind one distance."""

from __future__ import annotations

import functools
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jobs import Runner
from ..graph import Graph
from ._embedded import Matrix, Recipe, sections
from ._spelling import Speller

_PATTERN = np.dtype([("cost", "f8"), ("counts", "f8", 2), ("witness", "i8", 3)])


class Pattern(NamedTuple):
    """A subtree's part in a WWLS distance."""

    subtree: str
    cost: float
    counts: tuple[float, float]
    """How often it occurs in a node's tree on average, in each of the two graphs."""


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """How the nodes of one graph move onto those of another.

    Attributes
    ----------
    plan, cost : arrays of shape (g1.n_nodes, g2.n_nodes)
        The mass moved between each two nodes, and what a unit of it costs.
        A graph with no nodes has one line.
    patterns : list of Pattern
        For WWLS, the subtrees that make up the distance, the costliest first.
    """

    plan: Matrix
    cost: Matrix
    _graphs: list[Graph]
    _use_edge_labels: bool
    _found: NDArray[Any]

    @functools.cached_property
    def patterns(self) -> list[Pattern]:  # Spelling them takes longer than the match.
        spellers = [Speller(g, use_edge_labels=self._use_edge_labels) for g in self._graphs]
        columns = (self._found[name].tolist() for name in ("cost", "counts", "witness"))
        return [
            Pattern(spellers[graph].tree(node, height), part, (first, second))
            for part, (first, second), (graph, node, height) in zip(*columns, strict=True)
        ]

    @property
    def distance(self) -> float:
        return float(np.vdot(self.plan, self.cost))

    @property
    def shares(self) -> tuple[Matrix, Matrix]:
        """Each node's part of the distance, in the first graph and in the second."""
        paid = self.plan * self.cost
        return paid.sum(axis=1), paid.sum(axis=0)

    def __repr__(self) -> str:
        rows, cols = self.plan.shape
        lines = [f"<Match: distance {self.distance:.6g}, {rows} to {cols} nodes>"]
        for subtree, cost, (first, second) in self.patterns[:5]:
            share = cost / self.distance
            lines.append(f"{share:6.1%}  {subtree}  ({first:.3g} against {second:.3g} a node)")
        return "\n".join(lines)


def match(runner: Runner, recipe: Recipe, graphs: list[Graph]) -> Match:
    batch, features = recipe.pack(graphs)
    arguments = json.dumps(recipe.spec), [*batch.arrays, features], batch.names
    plan, cost, found = sections(
        runner.run("Match", *arguments, title="Matching", small=batch.small), "f8", "f8", _PATTERN
    )
    shape = [max(graph.n_nodes, 1) for graph in graphs]
    return Match(plan.reshape(shape), cost.reshape(shape), graphs, recipe.use_edge_labels, found)
