"""The baselines: networks that pool their nodes where WGDL transports them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from ._classifier import NetworkClassifier


@dataclass(kw_only=True, eq=False, repr=False)
class GCNClassifier(NetworkClassifier):
    """WGDL's encoder and head with no dictionary: a graph is the mean of its nodes.

    Parameters
    ----------
    {shared}
    """


@dataclass(kw_only=True, eq=False, repr=False)
class GINClassifier(NetworkClassifier):
    """A graph isomorphism network (GIN-0): a graph is the sum of its nodes in the last layer.

    Each layer applies a two-layer perceptron to the sum of a node and its neighbours.

    Parameters
    ----------
    {shared}
    """

    hidden_sizes: Sequence[int] = (64, 64, 64)

    _is_gin: ClassVar[bool] = True
