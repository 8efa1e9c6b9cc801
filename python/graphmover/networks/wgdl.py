"""Deep Wasserstein Graph Discriminant Learning."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from .._checks import check_choice, check_flag, check_integer, check_positive, check_real
from .._jobs import Runner
from .._labels import Label
from ._classifier import NetworkClassifier
from ._inputs import Inputs

MAX_KEY_NODES = 10_000


class Dictionary(NamedTuple):
    """The learned keys, in the order of the columns of `WGDLClassifier.transform`."""

    features: NDArray[np.float32]
    """Of shape (keys, nodes, inputs): the one-hot columns, then the standardised features."""
    adjacency: NDArray[np.float32]
    """Of shape (keys, nodes, nodes), symmetric."""
    classes: NDArray[Any]
    """The class of each key."""
    labels: list[Label]
    """The label or the degree that each one-hot column stands for."""

    def __repr__(self) -> str:
        return "<Dictionary: {} keys of {} nodes with {} inputs>".format(*self.features.shape)


@dataclass(kw_only=True, eq=False, repr=False)
class WGDLClassifier(NetworkClassifier):
    """Classifies a graph by its transport distances to a learned dictionary of small graphs.

    A GCN encodes the nodes. Entropic transport compares them with the nodes of each key,
    which a slowly moving copy of the GCN encodes, and a small head reads the distances.
    The Wasserstein discriminant (WD) loss keeps the classes' keys apart.

    Parameters
    ----------
    keys_per_class : int, default=10
        They start as random training graphs of their class.
    key_size_ratio : float, default=1.0
        The nodes of a key, over the mean nodes of a training graph.
    key_resize : {"repeat", "pad"}, default="repeat"
        How a key is filled from a smaller graph. From a larger one it takes a connected part.
    clamp_keys : bool, default=True
        Whether the keys' adjacency and one-hot features stay from 0 to 1.
    bound_points : bool, default=True
        Whether each encoded node x becomes ``x / sqrt(1 + |x|²)``, which keeps the costs below 2.
    lam : float, default=20.0
        The paper's lambda: one over the weight of the entropy. 0 is its "No_OT" ablation.
    sinkhorn_iterations : int, default=10
        Gradients flow through all of them.
    momentum : float, default=0.9
        Of the keys' encoder.
    beta : float, default=0.1
        The weight of the WD loss. 0 is the paper's "No_WD" ablation.
    wd_loss : {"bounded", "paper"}, default="bounded"
        "paper" rewards the ratio r of distances between and within classes. "bounded"
        rewards r / (1 + r), and never pairs a key with itself.
    {shared}
    dictionary_ : Dictionary
        The learned keys. With the WD loss, ``history_`` also has "wd_ratio".
    key_distances_ : two arrays of shape (keys, keys)
        The transport costs between the keys, before training and now.

    Examples
    --------
    >>> from graphmover import make_motif_graphs
    >>> data = make_motif_graphs(60, random_state=0)
    >>> model = WGDLClassifier(epochs=2, random_state=0).fit(data.graphs, data.target)
    >>> model.transform(data.graphs[:5]).shape
    (5, 30)
    """

    keys_per_class: int = 10
    key_size_ratio: float = 1.0
    key_resize: str = "repeat"
    clamp_keys: bool = True
    bound_points: bool = True
    lam: float = 20.0
    sinkhorn_iterations: int = 10
    momentum: float = 0.9
    beta: float = 0.1
    wd_loss: str = "bounded"

    PAPER: ClassVar[Mapping[str, Any]] = MappingProxyType(
        {
            "epochs": 300,
            "schedule": "constant",
            "max_gradient_norm": None,
            "scale_adjacency": False,
            "standardize": False,
            "clamp_keys": False,
            "bound_points": False,
            "lam": 1.0,
            "beta": 1.0,
            "momentum": 0.999,
            "wd_loss": "paper",
        }
    )
    """The parameters of the paper's recipe: ``WGDLClassifier(**WGDLClassifier.PAPER)``."""

    @property
    def dictionary_(self) -> Dictionary:
        check_is_fitted(self)
        triangles = self._model.arrays["keys.adjacency"]
        keys, nodes = len(triangles), self._model.design["Dictionary"]["KeyNodes"]
        features = self._model.arrays["keys.features"].reshape(keys, nodes, -1).copy()
        adjacency, (i, j) = np.zeros((keys, nodes, nodes), np.float32), np.triu_indices(nodes, 1)
        adjacency[:, i, j] = adjacency[:, j, i] = triangles
        inputs, classes = self._model.inputs, np.repeat(self.classes_, keys // len(self.classes_))
        labels = [*map(ast.literal_eval, inputs.labels), *inputs.degrees]
        return Dictionary(features, adjacency, classes, labels)

    @property
    def key_distances_(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        check_is_fitted(self)
        return self._model.key_distances(Runner.of(self.n_jobs, self.progress))

    def _design(self, inputs: Inputs, n_classes: int) -> dict[str, Any]:
        nodes = check_positive("key_size_ratio", self.key_size_ratio) * inputs.mean_nodes
        if nodes > MAX_KEY_NODES:
            raise ValueError(f"keys would have over {MAX_KEY_NODES:,} nodes; lower key_size_ratio")
        paper = check_choice("wd_loss", self.wd_loss, ["bounded", "paper"]) == "paper"
        iterations = check_integer("sinkhorn_iterations", self.sinkhorn_iterations, 1, 10_000)
        lam = check_real("lam", self.lam, 0, 1e9)
        dictionary = {
            "KeysPerClass": check_integer("keys_per_class", self.keys_per_class, 1, 1000),
            "KeyNodes": max(round(nodes), 1),
            "PadKeys": check_choice("key_resize", self.key_resize, ["repeat", "pad"]) == "pad",
            "Clamp": check_flag("clamp_keys", self.clamp_keys),
            "Lambda": lam,
            "Iterations": iterations,
            "Momentum": check_real("momentum", self.momentum, 0, 1),
            "Beta": check_real("beta", self.beta, 0),
            "Bounded": not paper,
            "SelfPairs": paper,
        }
        design = super()._design(inputs, n_classes)
        return design | {
            "Dictionary": dictionary,
            "BoundPoints": check_flag("bound_points", self.bound_points),
            "Centre": design["Standardise"],
        }
