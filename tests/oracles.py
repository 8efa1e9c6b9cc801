"""The papers' definitions, written plainly and sharing nothing with the product."""

import functools
from collections import Counter

import numpy as np
import ot
from scipy.sparse import csgraph


def children(graph, use_edge_labels=False):
    """Each node's (edge label, successor) pairs."""
    result = [set() for _ in range(graph.n_nodes)]
    for k, (u, v) in enumerate(graph.edges.tolist()):
        label = graph.edge_labels[k] if use_edge_labels else None
        result[u].add((label, v))
        if not graph.directed:
            result[v].add((label, u))
    return result


def node_labels(graph):
    return graph.labels or [len(arcs) for arcs in children(graph)]


def unfolded_counts(graph, h, use_edge_labels=False):
    """Build each node's whole tree, and count its complete subtrees by their spelling."""
    arcs, labels = children(graph, use_edge_labels), node_labels(graph)

    def unfold(v, height, counts):
        below = [f"{edge}:{unfold(u, height - 1, counts)}" for edge, u in arcs[v] if height]
        tree = f"{labels[v]!r}({','.join(sorted(below))})"
        counts[tree] += 1
        return tree

    points = [Counter() for _ in labels]
    for v, counts in enumerate(points):
        unfold(v, h, counts)
    return points or [Counter()]


def walk_counts(graph, h, names):
    """The same counts in unbounded integers, for trees too large to build."""
    arcs, labels = children(graph), node_labels(graph)

    @functools.cache
    def tree(v, height):
        below = [tree(u, height - 1) for _, u in arcs[v] if height]
        name = names.setdefault((labels[v], tuple(sorted(n for n, _ in below))), len(names))
        counts = Counter([name])
        for _, more in below:
            counts.update(more)
        return name, counts

    return [tree(v, h)[1] for v in range(graph.n_nodes)]


def l1_costs(points, others):
    return np.array([[float((p - q).total() + (q - p).total()) for q in others] for p in points])


def wasserstein_matrix(clouds):
    distances = np.zeros((len(clouds), len(clouds)))
    for i, j in zip(*np.triu_indices(len(clouds), 1), strict=True):
        costs = l1_costs(clouds[i], clouds[j])
        scale = costs.max() or 1  # POT's tolerances suit costs near 1.
        distances[i, j] = distances[j, i] = ot.emd2([], [], costs / scale) * scale
    return distances


def wwls(graphs, h, use_edge_labels=False):
    return wasserstein_matrix([unfolded_counts(graph, h, use_edge_labels) for graph in graphs])


def tall_wwls(graphs, h):
    names = {}
    return wasserstein_matrix([walk_counts(graph, h, names) for graph in graphs])


def adjacency(graph):
    matrix = np.zeros((graph.n_nodes, graph.n_nodes))
    matrix[tuple(graph.edges.T)] = 1
    return matrix if graph.directed else np.maximum(matrix, matrix.T)


def smoothed_features(graphs, h):
    """Standardised features, followed by h rounds of half oneself and half one's neighbours."""
    every, result = np.concatenate([graph.features for graph in graphs]), []
    for graph in graphs:
        A, levels = adjacency(graph), [(graph.features - every.mean(0)) / every.std(0)]
        for _ in range(h):
            levels.append((levels[-1] + A @ levels[-1] / np.maximum(A.sum(1), 1)[:, None]) / 2)
        result.append(np.hstack(levels))
    return result


def hops(graph):
    lengths = csgraph.shortest_path(adjacency(graph), unweighted=True)
    return np.where(np.isinf(lengths), lengths[np.isfinite(lengths)].max() + 1, lengths)


def random_walk(a, b, decay, use_labels):
    product = np.kron(adjacency(a), adjacency(b))
    kept = np.equal.outer(a.labels, b.labels).ravel() | (not use_labels)
    return np.linalg.inv(np.eye(kept.sum()) - decay * product[kept][:, kept]).sum()
