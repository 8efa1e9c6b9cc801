"""The plan behind one distance."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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
    patterns: list[Pattern]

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
    spellers = [Speller(graph, use_edge_labels=recipe.use_edge_labels) for graph in graphs]
    patterns = [
        Pattern(spellers[graph].tree(node, height), float(part), (counts[0], counts[1]))
        for part, counts, (graph, node, height) in zip(
            found["cost"], found["counts"].tolist(), found["witness"].tolist(), strict=True
        )
    ]
    shape = [max(graph.n_nodes, 1) for graph in graphs]
    return Match(plan.reshape(shape), cost.reshape(shape), patterns)
