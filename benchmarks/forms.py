"""Our graphs as other libraries hold them, and the plain way to walk or convert each."""

from __future__ import annotations

from typing import Any

import igraph
import numpy as np

import graphmover as gm


def as_igraph(g: gm.Graph) -> Any:
    return igraph.Graph(g.n_nodes, g.edges.tolist(), vertex_attrs={"label": g.labels})


def matrix(g: gm.Graph) -> Any:
    A = np.zeros((g.n_nodes, g.n_nodes))
    A[tuple(g.edges.T)] = 1
    return A + A.T


def geometric(g: gm.Graph) -> Any:
    import torch  # Here, since it takes seconds and few benchmarks need it.
    from torch_geometric.data import Data

    x = torch.eye(7)[[hash(label) % 7 for label in g.labels or ()]]
    return Data(x=x, edge_index=torch.tensor(np.argwhere(matrix(g)).T), y=torch.tensor([0]))


def matrix_to_igraph(A: Any) -> object:
    return igraph.Graph.Adjacency(A, "undirected")


def geometric_to_scipy(data: Any) -> object:
    from torch_geometric.utils import to_scipy_sparse_matrix

    return to_scipy_sparse_matrix(data.edge_index, num_nodes=data.num_nodes), data.x.argmax(1)


def walk_networkx(g: Any) -> object:
    return [data["label"] for _, data in g.nodes(data=True)], [(u, v) for u, v in g.edges]


def walk_igraph(g: Any) -> object:
    return [v["label"] for v in g.vs], [e.tuple for e in g.es]


def walk_molecule(m: Any) -> object:
    bonds = [(b.GetBeginAtomIdx(), b.GetEndAtomIdx(), b.GetBondType()) for b in m.GetBonds()]
    return [atom.GetSymbol() for atom in m.GetAtoms()], bonds
