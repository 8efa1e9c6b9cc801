"""A small synthetic classification task."""

from __future__ import annotations

import numpy as np
from sklearn.utils import check_random_state

from .._checks import check_integer
from ..graph import Graph
from .dataset import Dataset

# Every motif is made of the same atoms, so that counting labels cannot tell the classes apart.
_MOTIF_LABELS = ["C", "N", "C", "O", "C"]
_MOTIFS = {
    "house": [(0, 1), (1, 2), (2, 3), (3, 0), (2, 4), (3, 4)],
    "ring": [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)],
    "star": [(0, 1), (1, 2), (1, 3), (1, 4)],
}
_ELEMENTS, _ABUNDANCES = ["C", "N", "O"], [0.8, 0.1, 0.1]
_BACKBONE_SIZES = 8, 17


def make_motif_graphs(
    n_graphs: int = 200, *, random_state: int | np.random.RandomState | None = None
) -> Dataset:
    """Generate molecule-like graphs whose class is the shape of one planted motif.

    Each graph is a random tree of 8 to 16 atoms, joined by one edge to five atoms
    that form a house (class 0), a ring (1) or a star (2). The classes are balanced
    and shuffled.

    Examples
    --------
    >>> data = make_motif_graphs(6, random_state=0)
    >>> sorted(data.target.tolist())
    [0, 0, 1, 1, 2, 2]
    """
    random = check_random_state(random_state)
    motifs = list(_MOTIFS.values())
    target = random.permutation(check_integer("n_graphs", n_graphs, 0)) % len(motifs)
    return Dataset([_plant(motifs[k], random) for k in target], target, "motifs")


def _plant(motif: list[tuple[int, int]], random: np.random.RandomState) -> Graph:
    backbone = random.randint(*_BACKBONE_SIZES)
    # Each atom, and then the motif, bonds to one of the three atoms before it.
    atoms = np.arange(1, backbone + 1)
    parents = np.maximum(atoms - random.randint(1, 4, size=backbone), 0)
    edges = np.concatenate([np.column_stack([parents, atoms]), np.add(motif, backbone)])
    labels = random.choice(_ELEMENTS, size=backbone, p=_ABUNDANCES).tolist()
    return Graph(edges, labels + _MOTIF_LABELS)
