"""Graph distances, kernels and classifiers built on optimal transport."""

from importlib.metadata import version

from . import ot
from ._config import show_config
from .datasets import Dataset, fetch_tu, make_motif_graphs, read_tu
from .evaluation import evaluate
from .graph import Graph
from .measures import FGW, WLOA, WWL, WWLS, RandomWalk, ShortestPath, WLSubtree
from .neighbors import KNeighborsGraphClassifier
from .networks import GCNClassifier, GINClassifier, WGDLClassifier
from .positive import GaussianProcessKernel, PositiveKernel

__version__ = version("graphmover")

__all__ = [
    "FGW",
    "WLOA",
    "WWL",
    "WWLS",
    "Dataset",
    "GCNClassifier",
    "GINClassifier",
    "GaussianProcessKernel",
    "Graph",
    "KNeighborsGraphClassifier",
    "PositiveKernel",
    "RandomWalk",
    "ShortestPath",
    "WGDLClassifier",
    "WLSubtree",
    "evaluate",
    "fetch_tu",
    "make_motif_graphs",
    "ot",
    "read_tu",
    "show_config",
]
