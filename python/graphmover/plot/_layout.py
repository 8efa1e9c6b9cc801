"""Where nodes go: by RDKit if they are atoms, and otherwise by their shortest paths."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import shortest_path
from sklearn.manifold import smacof

from .._optional import require
from ..graph import Graph
from ..measures._embedded import Matrix

MAX_DRAWN_NODES = 1000

BOND_ORDERS = {"single": 1, "aromatic": 1.5, "double": 2, "triple": 3}
ATOM = re.compile(r"(?P<element>\*|[A-Za-z][a-z]?)(?P<hydrogens>H\d*)?(?P<charge>[-+]\d*)?")


def is_molecule(graph: Graph) -> bool:
    atoms, bonds = graph.labels or (), set(graph.edge_labels or ())
    all_atoms = all(isinstance(label, str) and ATOM.fullmatch(label) for label in atoms)
    return bool(atoms and all_atoms and bonds & BOND_ORDERS.keys())


def layout(graph: Graph) -> Matrix:
    """Return a point for each node, with edges about 1 long and the widest extent across."""
    if graph.n_nodes > MAX_DRAWN_NODES:
        raise ValueError(f"a graph of over {MAX_DRAWN_NODES:,} nodes is too large to draw")
    if is_molecule(graph):
        return _upright(_depict(graph))
    weights = np.ones(graph.n_edges), tuple(graph.edges.T)
    return spread(sparse.csr_matrix(weights, (graph.n_nodes, graph.n_nodes)))


def spread(adjacency: Any) -> Matrix:
    n = adjacency.shape[0]
    if n < 3:
        return np.column_stack([np.arange(n, dtype=float), np.zeros(n)])
    hops = shortest_path(adjacency, directed=False, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 2  # Other components stay near.
    start = project(hops) + np.random.RandomState(0).normal(0, 0.05, (n, 2))  # Parts twins.
    return _upright(smacof(hops, init=start, n_init=1, eps=1e-6, normalized_stress=False)[0])


def project(distances: Matrix) -> Matrix:
    """Classical scaling to the plane. Unlike kernel PCA it accepts non-Euclidean distances."""
    n, products = len(distances), np.square(distances) / -2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    points = np.zeros((n, 2))
    if n > 1 and products.any():
        start = np.random.RandomState(0).normal(size=n)
        values, vectors = (
            sparse.linalg.eigsh(products, 2, which="LA", v0=start)
            if n > 200
            else linalg.eigh(products, subset_by_index=[n - 2, n - 1])
        )
        points = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return points


def _depict(graph: Graph) -> Matrix:
    chem, bond_length = require("rdkit.Chem"), 1.5
    molecule = chem.RWMol()
    for _ in range(graph.n_nodes):
        molecule.AddAtom(chem.Atom(6))
    for (u, v), bond in zip(graph.edges.tolist(), graph.edge_labels or (), strict=True):
        if u != v and not molecule.GetBondBetweenAtoms(u, v):
            molecule.AddBond(u, v, chem.BondType.names.get(str(bond).upper(), chem.BondType.SINGLE))
    chem.SanitizeMol(molecule, chem.SANITIZE_SYMMRINGS | chem.SANITIZE_SETHYBRIDIZATION, True)
    require("rdkit.Chem.rdDepictor").Compute2DCoords(molecule)
    return np.asarray(molecule.GetConformer().GetPositions()[:, :2] / bond_length)


def _upright(points: Matrix) -> Matrix:
    centred = points - points.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1])
