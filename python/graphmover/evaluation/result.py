"""The outcome of an evaluation."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Accuracies on test folds, with how they were obtained. It prints as a table.

    Attributes
    ----------
    scores : array of shape (repeats * folds,)
        Fractions, repeat by repeat.
    chosen : list of dict
        The parameters that the inner folds chose for each test fold.
    protocol : dict
        The estimator, the grid, the numbers of graphs, repeats and folds, and the seed.
    """

    scores: NDArray[np.float64]
    chosen: list[dict[str, Any]]
    protocol: dict[str, Any]

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The deviation over all test folds."""
        return float(self.scores.std())

    def __repr__(self) -> str:
        p = self.protocol
        rows = {
            "estimator": p["estimator"],
            "accuracy": f"{self.mean:.1%} ± {self.std:.1%}",
            "protocol": f"{p['n_graphs']:,} graphs, {p['repeats']} x {p['folds']} "
            "stratified folds, "
            f"{p['inner_folds']} inner folds, seed {p['random_state']}",
        }
        for name, values in p["grid"].items():
            picks = Counter(repr(choice[name]) for choice in self.chosen)
            rows[name] = ", ".join(f"{v} (chosen {picks[repr(v)]}x)" for v in values)
        width = max(map(len, rows)) + 2
        return "\n".join(f"{name:<{width}}{text}" for name, text in rows.items())
