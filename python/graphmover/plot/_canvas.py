"""Axes, colours and text, as every picture uses them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._optional import require

Axes = Any  # matplotlib is optional, so its types cannot be imported.

INK, FAINT, ACCENT = "#333333", "#999999", "#e8590c"
_LONGEST_TEXT = 24


def axes(ax: Axes, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    return require("matplotlib.pyplot").subplots(figsize=(width, height), layout="constrained")[1]


def text(value: object) -> str:
    """Spell a user's value so that matplotlib shows it as it is, and never as mathematics."""
    spelled = "".join(c if c.isprintable() else " " for c in str(value))
    if len(spelled) > _LONGEST_TEXT:
        spelled = spelled[: _LONGEST_TEXT - 1] + "…"
    return spelled.replace("$", r"\$")


def colours(values: Iterable[Any], *, pale: bool = False) -> dict[Any, Any]:
    """Give each distinct value a colour, in order of appearance."""
    paired = require("matplotlib").colormaps["tab20"].colors
    cycle = paired[1::2] if pale else paired[::2] + paired[1::2]
    return {value: cycle[k % len(cycle)] for k, value in enumerate(dict.fromkeys(values))}


def lines(ax: Axes, segments: Any, **style: Any) -> None:
    collection = require("matplotlib.collections").LineCollection
    ax.add_collection(collection(segments, capstyle="round", **style))


def legend(ax: Axes, entries: Iterable[tuple[object, Any]], **style: Any) -> Any:
    """List values with their colours, to the right of the picture."""
    pairs = list(entries)
    marks = [ax.scatter([], [], color=colour) for _, colour in pairs]
    names = [text(value) for value, _ in pairs]
    return ax.legend(marks, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **style)


def bare(ax: Axes, margin: float = 0.08) -> None:
    ax.set_aspect("equal")
    ax.margins(margin)
    ax.autoscale_view()
    ax.set_axis_off()
