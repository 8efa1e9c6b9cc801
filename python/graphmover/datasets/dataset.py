"""Graphs with their targets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._checks import check_format
from ..graph import Graph, count_of

_FORMAT = 1


@dataclass(eq=False, repr=False)
class Dataset:
    """Graphs with their targets.

    Attributes
    ----------
    graphs : list of Graph
    target : array or None
        One entry for each graph, with the values that the source had.
    name : str
    """

    graphs: list[Graph]
    target: NDArray[Any] | None = None
    name: str = ""

    def __post_init__(self) -> None:
        self.graphs = list(self.graphs)
        if self.target is not None:
            self.target = np.atleast_1d(self.target)
            if len(self.target) != len(self.graphs):
                raise ValueError(f"there are {len(self.target)} targets for {len(self)} graphs")

    def __len__(self) -> int:
        return len(self.graphs)

    def __iter__(self) -> Iterator[Graph]:
        return iter(self.graphs)

    def __repr__(self) -> str:
        facts = [count_of(len(self), "graph")]
        if self.graphs:
            facts.append(f"{np.mean([g.n_nodes for g in self.graphs]):.1f} nodes on average")
        if self.target is not None and self.target.dtype.kind in "fO":
            facts.append("with targets")
        elif self.target is not None:
            facts.append(count_of(len(np.unique(self.target, axis=0)), "distinct target"))
        return f"<Dataset{' ' + self.name if self.name else ''}: {', '.join(facts)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _FORMAT, "graphs": self.graphs, "target": self.target, "name": self.name}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(self, state, _FORMAT)
        self.graphs, self.target, self.name = state["graphs"], state["target"], state["name"]
