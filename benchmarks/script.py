"""WWLS as a research script has it. As a program, it turns a table of SMILES into a matrix."""

from __future__ import annotations

import csv
import sys
from collections.abc import Sequence
from itertools import combinations, pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
import ot
from rdkit import Chem
from scipy import sparse
from sklearn.metrics.pairwise import manhattan_distances


def subtree_counts(graphs: Sequence[Any], h: int) -> list[Any]:
    """Return each graph's WWLS node embeddings, as a sparse matrix."""
    bounds = np.cumsum([0] + [graph.n_nodes for graph in graphs])
    n = bounds[-1]
    edges = np.concatenate([g.edges + first for g, first in zip(graphs, bounds, strict=False)])
    arcs = sparse.csr_matrix((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
    arcs = (arcs + arcs.T).sign()
    neighbours = [nodes.tolist() for nodes in np.split(arcs.indices, arcs.indptr[1:-1])]
    labels = [label for g in graphs for label in g.labels or ()] or list(map(len, neighbours))

    known: dict[object, int] = {}
    levels = [[known.setdefault((label,), len(known)) for label in labels]]
    for _ in range(h):
        children = [sorted(levels[-1][u] for u in nodes) for nodes in neighbours]
        trees = [(label, *below) for label, below in zip(labels, children, strict=True)]
        levels.append([known.setdefault(tree, len(known)) for tree in trees])
    counts = sparse.csr_matrix((n, len(known)))
    for colours in levels:
        own = sparse.csr_matrix((np.ones(n), (np.arange(n), colours)), shape=counts.shape)
        counts = arcs @ counts + own
    return [counts[start:end] for start, end in pairwise(bounds)]


def read(smiles: str) -> Any:
    molecule = Chem.MolFromSmiles(smiles)
    labels = [atom.GetSmarts() for atom in molecule.GetAtoms()]
    edges = np.argwhere(Chem.GetAdjacencyMatrix(molecule))
    return SimpleNamespace(n_nodes=len(labels), labels=labels, edges=edges)


def main(table: str, out: str) -> None:
    with open(table, newline="") as file:
        points = subtree_counts([read(row["smiles"]) for row in csv.DictReader(file)], 2)
    D = np.zeros((len(points), len(points)))
    for i, j in combinations(range(len(points)), 2):
        D[i, j] = D[j, i] = ot.emd2([], [], manhattan_distances(points[i], points[j]))
    np.save(out, D)


if __name__ == "__main__":
    main(*sys.argv[1:])
