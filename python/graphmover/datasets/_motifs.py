"""A small synthetic classification task."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._checks import check_integer
from .._jobs import require_memory
from ..convert import Options, Parts, assemble
from ..graph import MAX_NODES, Graph
from .dataset import Dataset

# Every motif is made of the same atoms, so that counting labels cannot tell the classes apart.
_MOTIF_LABELS = ["C", "N", "C", "O", "C"]
_MOTIFS = {
    "house": [(0, 1), (1, 2), (2, 3), (3, 0), (2, 4), (3, 4)],
    "ring": [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)],
    "star": [(0, 1), (1, 2), (1, 3), (1, 4)],
}
_ELEMENTS, _ABUNDANCES = ["C", "N", "O"], [0.8, 0.1, 0.1]
_ATOMS_AT_ONCE, _BYTES_A_GRAPH = 1 << 15, 500


def make_motif_graphs(
    n_graphs: int = 200,
    *,
    backbone: tuple[int, int] = (8, 16),
    random_state: int | np.random.RandomState | None = None,
) -> Dataset:
    """Generate molecule-like graphs whose class is the shape of one planted motif.

    Each graph is a random tree, joined by one edge to five atoms that form a house
    (class 0), a ring (1) or a star (2). The classes are balanced and shuffled.

    Parameters
    ----------
    n_graphs : int, default=200
    backbone : (int, int), default=(8, 16)
        The least and the most atoms in a tree.
    random_state : int or RandomState, optional

    Examples
    --------
    >>> data = make_motif_graphs(6, random_state=0)
    >>> sorted(data.target.tolist())
    [0, 0, 1, 1, 2, 2]
    """
    n_graphs, random = check_integer("n_graphs", n_graphs, 0), check_random_state(random_state)
    least = check_integer("backbone[0]", backbone[0], 1)
    most = check_integer("backbone[1]", backbone[1], least, MAX_NODES - len(_MOTIF_LABELS))
    require_memory(n_graphs * (_BYTES_A_GRAPH + 10.0 * (least + most)), "making the graphs")
    target, graphs = random.permutation(n_graphs) % len(_MOTIFS), []
    step = max(_ATOMS_AT_ONCE // most, 1)
    for start in range(0, n_graphs, step):
        classes = target[start : start + step]
        graphs += _plant(classes, random.randint(least, most + 1, len(classes)), random)
    return Dataset(graphs, target, "motifs")


def _plant(
    classes: NDArray[Any], sizes: NDArray[Any], random: np.random.RandomState
) -> list[Graph]:
    # Each atom, and then the motif, bonds to one of the three atoms before it.
    atoms = np.arange(1, sizes.max() + 1)
    parents = np.maximum(atoms - random.randint(1, 4, (len(sizes), len(atoms))), 0).tolist()
    elements = random.choice(_ELEMENTS, (len(sizes), len(atoms)), p=_ABUNDANCES).tolist()
    motifs, parts = list(_MOTIFS.values()), []
    for k, n, bonds, labels in zip(classes, sizes.tolist(), parents, elements, strict=True):
        tails = bonds[:n] + [n + tail for tail, _ in motifs[k]]
        heads = [*range(1, n + 1), *(n + head for _, head in motifs[k])]
        names = *labels[:n], *_MOTIF_LABELS
        parts.append(Parts(len(names), tails, heads, False, names))
    return assemble(parts, Options(), str)
