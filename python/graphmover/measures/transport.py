"""The distances built on optimal transport, with the kernel ``exp(-gamma * distance)``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from .._checks import check_choice, check_flag, check_positive, check_real
from .._features import Scaler
from .._jobs import Runner
from ..convert import graph_list
from ..graph import Graph
from ._embedded import Embedded, Matrix, Recipe
from ._match import Match, match
from ._measure import Measure, check_height


@dataclass(kw_only=True, eq=False, repr=False)
class TransportMeasure(Measure):
    """A measure whose own values are distances."""

    gamma: float | str = "median"

    def match(self, g1: Any, g2: Any) -> Match:
        """Return the plan behind the distance between two graphs.

        Features are scaled as in the fit or, before one, as in ``distances([g1, g2])``.
        """
        graphs = graph_list("(g1, g2)", [g1, g2])
        fitted: Embedded | None = vars(self).get("_fitted")
        recipe = fitted.recipe if fitted else self._learned_recipe(graphs)
        if recipe.spec["Measure"] == "mean":
            raise ValueError('solver="mean" has no plan; match with solver="exact"')
        return match(self._runner(), recipe, graphs)

    def _fixed_gamma(self) -> float | None:
        if isinstance(self.gamma, str):
            check_choice("gamma, if not a number,", self.gamma, ["median"])
            return None
        return check_positive("gamma", self.gamma)

    def _runner(self) -> Runner:
        self._fixed_gamma()  # Every job starts here, so a bad gamma fails before the distances.
        return super()._runner()

    def _gamma(self, fitted: Callable[[], Embedded], values: Matrix | None) -> float:
        return self._fixed_gamma() or 1 / (fitted().median(self._runner(), values) or 1)


@dataclass(eq=False, repr=False)
class WWLS(TransportMeasure):
    """The Wasserstein Weisfeiler-Lehman Subtree distance.

    Each node is described by how often every complete subtree occurs in its
    Weisfeiler-Lehman tree of height ``h``. The distance between two graphs is the
    exact earth mover's distance between their nodes, under the L1 cost.

    Parameters
    ----------
    h : int, default=2
        The height of the trees. At 0 only the nodes' own labels count.
    gamma : float or "median", default="median"
        The scale of the kernel ``exp(-gamma * distance)``. "median" is one over the
        median positive distance among the fitted graphs; ``gamma_`` holds it.
    solver : {"exact", "sinkhorn", "mean"}, default="exact"
        "sinkhorn" smooths the transport by ``reg``. It is slower, and puts a graph at a
        positive distance from itself. "mean" is the L1 distance between the graphs' mean
        nodes: a lower bound in linear time, whose kernel is positive semidefinite.
    reg : float, default=1.0
        The weight of the entropy for "sinkhorn", in the units of the distance.
    use_edge_labels : bool, default=False
        Whether the trees include edge labels. Every graph with edges must then have them.
    feature_weight : float, default=0
        Adds the L1 distance between the nodes' standardised, smoothed features to the cost.
        At 1, features and trees have the same median cost among the fitted nodes.
    {shared}

    Examples
    --------
    >>> ethanol = Graph([(0, 1), (1, 2)], labels=["C", "C", "O"])
    >>> ethylamine = Graph([(0, 1), (1, 2)], labels=["C", "C", "N"])
    >>> WWLS(h=1).distances([ethanol, ethylamine])
    array([[0., 2.],
           [2., 0.]])
    """

    h: int = 2
    _: KW_ONLY
    solver: str = "exact"
    reg: float = 1.0
    use_edge_labels: bool = False
    feature_weight: float = 0.0

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        solver = check_choice("solver", self.solver, ["exact", "sinkhorn", "mean"])
        weight = check_real("feature_weight", self.feature_weight, 0)
        if weight and solver == "mean":
            raise ValueError('solver="mean" does not read features; set feature_weight=0')
        spec = {
            "Measure": "mean" if solver == "mean" else "wwls",
            "Height": check_height(self.h),
            "Reg": check_positive("reg", self.reg) if solver == "sinkhorn" else 0,
            "FeatureScale": weight,
        }
        use_edge_labels = check_flag("use_edge_labels", self.use_edge_labels)
        return Recipe(spec, use_edge_labels, Scaler.learn(graphs) if weight else None)

    def _learned_recipe(self, graphs: list[Graph]) -> Recipe:
        return self._embed_reference(graphs).recipe if self.feature_weight else self._recipe(graphs)

    def _embed_reference(self, graphs: list[Graph]) -> Embedded:
        embedded = super()._embed_reference(graphs)
        if not (weight := embedded.recipe.spec["FeatureScale"]):
            return embedded
        balance = np.zeros(1)
        self._runner().run("FeatureScale", embedded.embedding, balance, title="Scaling features")
        return embedded._replace(recipe=embedded.recipe.with_spec(FeatureScale=weight * balance[0]))


def measure_or_default(measure: Measure | None) -> Measure:
    if not isinstance(measure, Measure | None):
        raise TypeError(f"measure must be a measure, such as WWLS(), not {measure!r}")
    return measure or WWLS()


def _scaler(node_input: str, graphs: list[Graph]) -> Scaler | None:
    """Return the scaler of the features, or None if labels are to be compared."""
    if check_choice("node_input", node_input, ["auto", "labels", "features"]) == "auto":
        only_features = any(
            g.features is not None and g.labels is None for g in graphs if g.n_nodes
        )
        node_input = "features" if only_features else "labels"
    return Scaler.learn(graphs) if node_input == "features" else None


@dataclass(eq=False, repr=False)
class WWL(TransportMeasure):
    """The Wasserstein Weisfeiler-Lehman distance of Togninalli and others (2019).

    With labels, two nodes cost the share of their ``h + 1`` colours that differ. With
    features, they cost the Euclidean distance between their standardised features,
    each followed by ``h`` rounds of averaging with its neighbours.

    Parameters
    ----------
    h : int, default=3
    gamma : float or "median", default="median"
        As for `WWLS`.
    node_input : {"auto", "labels", "features"}, default="auto"
        "auto" takes features only from graphs that have no labels.
    {shared}
    """

    h: int = 3
    _: KW_ONLY
    node_input: str = "auto"

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        scaler = _scaler(self.node_input, graphs)
        kind = "categorical" if scaler is None else "continuous"
        return Recipe({"Measure": kind, "Height": check_height(self.h)}, scaler=scaler)


@dataclass(eq=False, repr=False)
class FGW(TransportMeasure):
    """The fused Gromov-Wasserstein distance, on shortest paths.

    The value is the objective at the local minimum that conditional gradients reach from
    the uniform plan. Nodes cost 1 where their labels differ, or else the squared distance
    between their standardised features.

    Parameters
    ----------
    alpha : float, default=0.5
        The weight of the structure, from 0 to 1; the nodes' costs get the rest.
    gamma : float or "median", default="median"
        As for `WWLS`.
    node_input : {"auto", "labels", "features"}, default="auto"
        As for `WWL`.
    {shared}
    """

    alpha: float = 0.5
    _: KW_ONLY
    node_input: str = "auto"

    def _recipe(self, graphs: list[Graph]) -> Recipe:
        spec = {"Measure": "fgw", "Alpha": check_real("alpha", self.alpha, 0, 1)}
        return Recipe(spec, scaler=_scaler(self.node_input, graphs))
