"""Draws one graph at given points, as a molecule if it is one."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._batch import pack
from ..graph import Graph
from ..measures._embedded import Matrix
from ._canvas import INK, Axes, legend, lines, text
from ._layout import ATOM, BOND_ORDERS, is_molecule

_MOST_NAMED, _LONGEST_NAME = 60, 4
_ELEMENT_COLOURS = {"N": "#1c4fd8", "O": "#d62728", "S": "#a88400", "P": "#e8590c"}
_ELEMENT_COLOURS |= dict.fromkeys(["F", "Cl", "Br", "I"], "#2b8a3e")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def labels_of(graph: Graph) -> list[Any]:
    """Return what measures see: the labels, or else the degrees."""
    if graph.labels is not None:
        return list(graph.labels)
    return list(pack([graph], use_edge_labels=False).degrees().tolist())


def draw(ax: Axes, graph: Graph, points: Matrix, palette: dict[Any, Any]) -> None:
    ax.update_datalim(np.concatenate([points - 0.3, points + 0.3]))
    if is_molecule(graph):
        _draw_bonds(ax, graph, points)
        _draw_atoms(ax, graph, points)
        return
    lines(ax, points[graph.edges], color=INK, linewidth=1 if graph.n_edges < 200 else 0.3, zorder=2)
    for u, v in graph.edges.tolist():
        if u == v:
            ax.scatter(*points[u] + [0, 0.12], s=300, facecolor="none", edgecolor=INK, zorder=2)
        elif graph.directed:
            arrow = {
                "arrowstyle": "-|>",
                "color": INK,
                "linewidth": 0,
                "shrinkB": 8,
                "mutation_scale": 18,
            }
            ax.annotate("", points[v], points[u], arrowprops=arrow)
    draw_nodes(ax, points, labels_of(graph), palette, named=graph.n_nodes <= _MOST_NAMED)


def draw_nodes(
    ax: Axes, points: Matrix, labels: list[Any], palette: dict[Any, Any], *, named: bool
) -> None:
    size, font = (260, 8) if len(labels) <= _MOST_NAMED / 2 else (130, 6)
    fills = [palette[label] for label in labels]
    ax.scatter(*points.T, size if named else 25, fills, edgecolor=INK, linewidth=0.5, zorder=3)
    if named and any(len(str(label)) > _LONGEST_NAME for label in labels):
        ax.add_artist(legend(ax, palette.items(), fontsize=7)).set_clip_on(False)
        return
    for point, label in zip(points, labels if named else (), strict=False):
        ax.text(*point, text(label), ha="center", va="center_baseline", size=font, zorder=4)


def _draw_bonds(ax: Axes, graph: Graph, points: Matrix) -> None:
    orders = np.array([BOND_ORDERS.get(str(bond), 1) for bond in graph.edge_labels or ()])
    ends = points[graph.edges]
    across = 0.17 * (ends[:, 1] - ends[:, 0])[:, ::-1] * [1, -1]
    # A second stroke goes where the neighbours are, which in a ring is inside.
    pull = np.zeros_like(points)
    np.add.at(pull, graph.edges, ends[:, ::-1] - ends)
    across[(pull[graph.edges].sum(axis=1) * across).sum(axis=1) < 0] *= -1
    short, shift = 0.85 * ends + 0.15 * ends[:, ::-1], across[:, None]
    strokes = [ends, (short + shift)[orders >= 2], (short - shift)[orders == 3]]
    lines(ax, np.concatenate(strokes), color=INK, linewidth=1.5, zorder=2)
    lines(ax, (short + shift)[orders == 1.5], color=INK, linewidth=1, linestyle=(0, (2, 2)))


def _draw_atoms(ax: Axes, graph: Graph, points: Matrix) -> None:
    bonded = set(graph.edges.ravel().tolist())
    for node, label in enumerate(graph.labels or ()):
        atom = ATOM.fullmatch(str(label))
        assert atom is not None
        element, hydrogens, charge = atom.groups("")
        if (element := element.capitalize()) != "C" or charge or node not in bonded:
            ax.text(
                *points[node],
                element + hydrogens.translate(_SUBSCRIPTS) + charge,
                color=_ELEMENT_COLOURS.get(element, INK),
                ha="center",
                va="center_baseline",
                bbox={"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0},
                zorder=4,
            )
