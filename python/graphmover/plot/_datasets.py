"""Pictures of a matrix of distances."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from .._checks import real_array
from .._jobs import require_memory
from ..measures._embedded import Matrix
from ._canvas import FAINT, INK, Axes, axes, colours, legend, text
from ._layout import project

MAX_DRAWN_GRAPHS = 20_000
_MOST_CLASSES = 20
_MOST_PIXELS = 2000


def distances(D: ArrayLike, y: ArrayLike | None = None, *, ax: Axes = None) -> Axes:
    """Draw a square matrix as a heat map, ordered by class and within each by similarity.

    Past 2,000 graphs an evenly spaced sample is shown. A real target orders the graphs by value.
    """
    matrix, target = _checked(D, y)
    order = np.arange(len(matrix)) if target is None else np.argsort(target, kind="stable")
    order = order[:: -(-len(order) // _MOST_PIXELS)]
    classes = None if target is None or _is_real(target) else target[order]
    if target is None or classes is not None:
        groups = np.split(order, [] if classes is None else _class_bounds(classes)[1:-1])
        order = np.concatenate([group[_by_similarity(matrix, group)] for group in groups])
    shown, ax = matrix[np.ix_(order, order)], axes(ax, 6, 5)
    # A few outliers would otherwise take most of the colours.
    image = heat_map(ax, shown, classes, np.quantile(shown, 0.99))
    ax.figure.colorbar(image, ax=ax, label="distance", extend="max", shrink=0.85)
    ax.set_xlabel(
        "graphs" if target is None else "graphs, by target" if classes is None else "class"
    )
    return ax


def heat_map(ax: Axes, matrix: NDArray[Any], classes: NDArray[Any] | None, top: float) -> Any:
    """Draw a matrix whose classes, if any, are in runs."""
    image = ax.imshow(matrix, cmap="viridis", vmin=min(matrix.min(), 0), vmax=top or 1)
    bounds = np.zeros(1, int) if classes is None else _class_bounds(classes)
    names = [] if classes is None else list(map(text, classes[bounds[:-1]]))
    for axis, rule in (ax.xaxis, ax.axvline), (ax.yaxis, ax.axhline):
        axis.set_ticks((bounds[:-1] + bounds[1:]) / 2 - 0.5, names)
        for bound in bounds[1:-1]:
            rule(bound - 0.5, color="white", linewidth=1)
    ax.tick_params(length=0)
    if sum(map(len, names)) > 40:
        ax.tick_params("x", labelrotation=90)
    return image


def embedding(D: ArrayLike, y: ArrayLike | None = None, *, ax: Axes = None) -> Axes:
    """Draw a 2-D map of the graphs from their distances, by classical scaling, coloured by y."""
    matrix, target = _checked(D, y)
    if matrix.diagonal().mean() > matrix.mean():
        raise ValueError("D must hold distances, but its large diagonal is a kernel's")
    points, ax = project((matrix + matrix.T) / 2), axes(ax, 6.5, 5)
    style = {"s": np.clip(6000 / len(points), 4, 35), "alpha": 0.8, "linewidth": 0}
    if target is None:
        ax.scatter(*points.T, color=INK, **style)
    elif _is_real(target):
        ax.figure.colorbar(ax.scatter(*points.T, c=target, **style), ax=ax, label="target")
        ax.scatter(*points[np.isnan(target)].T, color=FAINT, **style)
    else:
        palette = colours(np.unique(target).tolist())
        order = np.random.RandomState(0).permutation(len(points))  # So that no class hides another.
        ax.scatter(*points[order].T, c=[palette[c] for c in target[order].tolist()], **style)
        legend(ax, palette.items(), title="class")
    ax.set(xlabel="first coordinate", ylabel="second coordinate")
    ax.set_aspect("equal", "datalim")
    return ax


def _checked(D: ArrayLike, y: ArrayLike | None) -> tuple[Matrix, NDArray[Any] | None]:
    shape = np.shape(D)
    if len(shape) != 2 or shape[0] != shape[1] or not 0 < shape[0] <= MAX_DRAWN_GRAPHS:
        raise ValueError(
            f"D must be a square matrix of 1 to {MAX_DRAWN_GRAPHS:,} graphs, not of shape {shape}"
        )
    require_memory(32.0 * shape[0] ** 2, "drawing the matrix")
    matrix, target = real_array("D", D), None if y is None else np.asarray(y)
    if not np.isfinite(matrix).all():
        raise ValueError("D must be finite")
    if target is not None and target.shape != shape[:1]:
        raise ValueError(f"y must have one value for each of {shape[0]} graphs, not {target.shape}")
    return matrix, target.astype(str) if target is not None and target.dtype == object else target


def _is_real(target: NDArray[Any]) -> bool:
    if target.dtype.kind not in "iuf":
        return False
    return len(np.unique(target)) > _MOST_CLASSES or bool((target != np.round(target)).any())


def _class_bounds(classes: NDArray[Any]) -> NDArray[np.intp]:
    return np.flatnonzero([True, *(classes[1:] != classes[:-1]), True])


def _by_similarity(matrix: Matrix, group: NDArray[np.intp]) -> NDArray[Any]:
    if len(group) < 3:
        return np.arange(len(group))
    pairs = squareform(matrix[np.ix_(group, group)], checks=False).clip(0)
    return np.asarray(hierarchy.leaves_list(hierarchy.linkage(pairs, "average")))
