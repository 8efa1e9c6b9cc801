"""Pictures of a neural classifier."""

from __future__ import annotations

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._checks import check_integer
from ..networks import WGDLClassifier
from ..networks._classifier import NetworkClassifier
from ._canvas import ACCENT, FAINT, INK, Axes, axes, bare, colours, legend, lines, text
from ._datasets import heat_map
from ._layout import MAX_DRAWN_NODES, spread

_MOST_IN_LEGEND = 16
_FRAME = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def training(model: NetworkClassifier, *, ax: Axes = None) -> Axes:
    """Draw the cross-entropy and the accuracy of each epoch; validation figures are dashed."""
    _check(model, NetworkClassifier)
    history, ax = model.history_, axes(ax, 7, 4.5)
    epochs, right, curves = np.arange(1, len(history["loss"]) + 1), ax.twinx(), []
    for name, label, side, colour in [
        ("cross_entropy", "training loss", ax, INK),
        ("validation_loss", "validation loss", ax, INK),
        ("accuracy", "training accuracy", right, ACCENT),
        ("validation_accuracy", "validation accuracy", right, ACCENT),
    ]:
        if name in history:
            style = ("--" if name.startswith("validation") else "-") + "." * (len(epochs) < 10)
            curves += side.plot(epochs, history[name], style, color=colour, label=label)
    if 0 < model.n_epochs_ < len(epochs):
        curves.append(ax.axvline(model.n_epochs_, color=FAINT, linestyle=":", label="epoch kept"))
    ax.set(xlabel="epoch", ylabel="cross-entropy", ylim=(0, None))
    ax.xaxis.get_major_locator().set_params(integer=True)
    right.set_ylim(0, 1.02)
    right.set_ylabel("accuracy", color=ACCENT)
    ax.legend(handles=curves, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def dictionary(model: WGDLClassifier, keys_per_class: int = 5, *, ax: Axes = None) -> Axes:
    """Draw WGDL's first keys, a row for each class.

    An edge is as dark as its learned weight, and a node has the colour of its strongest label.
    """
    _check(model, WGDLClassifier)
    keys, n_classes = model.dictionary_, len(model.classes_)
    stride = len(keys.classes) // n_classes
    across = min(check_integer("keys_per_class", keys_per_class, 1), stride)
    if keys.adjacency.shape[1] > MAX_DRAWN_NODES:
        raise ValueError(f"keys of over {MAX_DRAWN_NODES:,} nodes are too large to draw")
    ax = axes(ax, 1.6 * across + 2, min(1.6 * n_classes + 0.5, 30))
    one_hot = keys.features[..., : len(keys.labels)]
    strongest = one_hot.argmax(axis=2) if keys.labels else np.zeros(one_hot.shape[:2], int)
    by_use = np.argsort(-np.bincount(strongest.ravel()), kind="stable")[: len(np.unique(strongest))]
    palette = colours(by_use.tolist())

    for row, name in enumerate(model.classes_):
        ax.text(-0.55, -row, text(name), ha="right", va="center")
        for column in range(across):
            key = row * stride + column
            weights = keys.adjacency[key].clip(0, 1)
            points = spread(weights > 0.5)
            points = 0.42 * points / (np.abs(points).max() or 1) + [column, -row]
            ax.fill(*(_FRAME + np.array([column, -row])).T, color="#f4f4f4", zorder=0)
            edges = np.argwhere(np.triu(weights) > 0.05)
            tints = [(INK, float(weight)) for weight in weights[tuple(edges.T)]]
            lines(ax, points[edges], colors=tints, linewidth=0.8, zorder=1)
            ax.scatter(*points.T, 16, [palette[c] for c in strongest[key].tolist()], zorder=2)
    if keys.labels:
        listed = by_use[:_MOST_IN_LEGEND].tolist()
        legend(ax, ((keys.labels[c], palette[c]) for c in listed))
    ax.set_title("Learned keys, by class")
    bare(ax, 0.03)
    return ax


def key_distances(model: WGDLClassifier, *, ax: Axes = None) -> Axes:
    """Draw the transport costs between WGDL's keys before and after training, as in its paper.

    Dark blocks on the diagonal mean that a class's keys have drawn together.
    """
    _check(model, WGDLClassifier)
    ax, classes = axes(ax, 9, 4), model.dictionary_.classes
    ax.set_axis_off()
    titles = "before training", f"after {model.n_epochs_} epochs"
    for left, title, matrix in zip((0.05, 0.55), titles, model.key_distances_, strict=True):
        panel = ax.inset_axes((left, 0.05, 0.36, 0.87))
        image = heat_map(panel, matrix, classes, float(matrix.max()))
        ax.figure.colorbar(image, cax=panel.inset_axes((1.03, 0, 0.04, 1)))
        panel.set_title(f"Key distances {title}")
    return ax


def _check(model: object, kind: type) -> None:
    if not isinstance(model, kind):
        wanted = "WGDLClassifier" if kind is WGDLClassifier else "neural classifier"
        raise TypeError(f"model must be a {wanted}, not {type(model).__name__}")
    check_is_fitted(model)
