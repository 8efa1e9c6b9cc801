"""Pictures of one or two graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._checks import check_integer
from ..convert import graph_list
from ..graph import Graph
from ..measures._embedded import Matrix
from ..measures._measure import check_height
from ..measures._spelling import successors
from ..measures.transport import TransportMeasure, measure_or_default
from ._canvas import ACCENT, INK, Axes, axes, bare, colours, lines, text
from ._drawing import draw, draw_nodes, labels_of
from ._layout import layout

MAX_TREE_NODES = 2000
_FREE = "#74a9cf"


def graph(g: Any, *, numbers: bool = False, ax: Axes = None) -> Axes:
    """Draw a graph, in any form that `as_graphs` takes, with its labels or else its degrees.

    With ``numbers`` each node shows its position, which `subtree` and a match's arrays go by.
    """
    (g,) = graph_list("[g]", [g])
    points, ax = layout(g), axes(ax, 5, 4)
    draw(ax, g, points, colours(labels_of(g), pale=True))
    for node, point in enumerate(points if numbers else ()):
        ax.annotate(str(node), point, (7, 7), textcoords="offset points", color=ACCENT, size=8)
    bare(ax)
    return ax


def match(g1: Any, g2: Any, measure: TransportMeasure | None = None, *, ax: Axes = None) -> Axes:
    """Draw two graphs side by side, with the plan that moves one onto the other.

    A line's width is the mass that it moves. Free moves are blue, and the others the more
    orange the more they cost. A halo shows each node's share of the distance.

    Parameters
    ----------
    g1, g2 : graphs, in any form that `as_graphs` takes
    measure : WWLS, WWL or FGW, optional
        By default ``WWLS()``.
    """
    chosen, graphs = measure_or_default(measure), graph_list("(g1, g2)", [g1, g2])
    if not isinstance(chosen, TransportMeasure):
        raise TypeError(f"{type(chosen).__name__} has no plan; use WWLS, WWL or FGW")
    left, right = (layout(g)[:, ::-1] if g.n_nodes else np.zeros((1, 2)) for g in graphs)
    found = chosen.match(*graphs)
    # Of the four mirror images, take the one whose lines cross least.
    right = right * np.where(np.einsum("ij,ik,jk->k", found.plan, left, right) < 0, -1, 1)
    height = max(np.ptp(left[:, 1]), np.ptp(right[:, 1]))
    right[:, 0] += left[:, 0].max() - right[:, 0].min() + max(2, 0.6 * height)

    ax = axes(ax, 8, 6)
    _draw_plan(ax, found.plan, found.cost, left, right)
    palette = colours([*labels_of(graphs[0]), *labels_of(graphs[1])], pale=True)
    largest = max(share.max() for share in found.shares) or 1
    halo = min(1200, 20_000 / max(found.plan.shape))
    for g, points, share in zip(graphs, (left, right), found.shares, strict=True):
        ax.scatter(*points.T, halo * share / largest, ACCENT, alpha=0.3, linewidth=0, zorder=1)
        draw(ax, g, points[: g.n_nodes], palette)
    ax.plot([], [], color=_FREE, label="moves for free")
    ax.plot([], [], color=ACCENT, label="moves at a cost")
    ax.scatter([], [], 120, ACCENT, alpha=0.3, linewidth=0, label="share of the distance")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, fontsize="small")
    ax.set_title(f"{type(chosen).__name__} distance {found.distance:.4g}")
    bare(ax)
    return ax


def _draw_plan(ax: Axes, plan: Matrix, cost: Matrix, left: Matrix, right: Matrix) -> None:
    rows, cols = np.nonzero(plan > plan.max() / 100)
    strongest = np.argsort(plan[rows, cols])[-4 * max(plan.shape) :]
    rows, cols = rows[strongest], cols[strongest]
    mass, price = plan[rows, cols] * min(plan.shape), cost[rows, cols]
    opacity = np.where(price > 0, 0.2 + 0.5 * price / (price.max() or 1), 0.5)
    tints = [(ACCENT if paid else _FREE, alpha) for paid, alpha in zip(price, opacity, strict=True)]
    segments = np.stack([left[rows], right[cols]], axis=1)
    lines(ax, segments, colors=tints, linewidths=0.2 + 2 * mass, zorder=0)


def subtree(g: Any, node: Any, h: int = 2, *, ax: Axes = None) -> Axes:
    """Draw the Weisfeiler-Lehman tree of a node: every walk of up to ``h`` steps from it.

    ``node`` is a position from 0, as ``plot.graph(g, numbers=True)`` shows, or a networkx node.
    """
    name = node
    if hasattr(g, "adjacency") and node in g:
        node = list(g).index(node)
    (g,) = graph_list("[g]", [g])
    root = check_integer("node", node, 0, g.n_nodes - 1)
    nodes, parents, depths = _unfold(g, root, check_height(h))
    # Leaves stand in a row, and every other node above the middle of its own.
    leaves, leftmost = np.zeros(len(nodes)), np.zeros(len(nodes))
    for k in reversed(range(len(nodes))):
        leaves[k] = leaves[k] or 1
        leaves[parents[k]] += leaves[k] * (k > 0)
    for k in range(1, len(nodes)):
        follows = k > 1 and parents[k] == parents[k - 1]
        leftmost[k] = leftmost[k - 1] + leaves[k - 1] if follows else leftmost[parents[k]]
    points = np.column_stack([leftmost + leaves / 2, np.negative(depths)])

    ax, labels = axes(ax, min(max(0.45 * leaves[0], 4), 14), 1.5 + 0.8 * depths[-1]), labels_of(g)
    lines(ax, np.stack([points, points[parents]], axis=1), color=INK, linewidth=1)
    shown = [labels[v] for v in nodes]
    draw_nodes(ax, points, shown, colours(labels, pale=True), named=leaves[0] <= 60)
    ax.set_title(f"The tree of node {text(name)}, to height {h}")
    bare(ax, 0.1)
    ax.set_aspect("auto")
    return ax


def _unfold(g: Graph, root: int, height: int) -> tuple[list[int], list[int], list[int]]:
    """Return the tree's nodes, their parents' places and their depths, level by level."""
    arcs, nodes, parents, depths = successors(g), [root], [0], [0]
    for place, node in enumerate(nodes):
        children = [head for _, head in arcs[node]] if depths[place] < height else []
        nodes += children
        parents += [place] * len(children)
        depths += [depths[place] + 1] * len(children)
        if len(nodes) > MAX_TREE_NODES:
            raise ValueError(f"the tree has over {MAX_TREE_NODES:,} nodes to draw; lower h")
    return nodes, parents, depths
