"""Distances and kernels between graphs, as scikit-learn transformers."""

from ._match import Match, Pattern
from .kernels import WLOA, Features, RandomWalk, ShortestPath, WLSubtree
from .transport import FGW, WWL, WWLS

__all__ = [
    "FGW",
    "WLOA",
    "WWL",
    "WWLS",
    "Features",
    "Match",
    "Pattern",
    "RandomWalk",
    "ShortestPath",
    "WLSubtree",
]
