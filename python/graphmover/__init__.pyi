from . import distributed, ot, plot
from ._config import show_config
from .convert import as_graphs
from .datasets import Dataset, fetch_tu, make_motif_graphs, read_graphs, read_tu
from .evaluation import evaluate
from .graph import Graph
from .measures import FGW, WLOA, WWL, WWLS, RandomWalk, ShortestPath, WLSubtree
from .neighbors import KNeighborsGraphClassifier, NearestGraphs
from .networks import GCNClassifier, GINClassifier, WGDLClassifier
from .nystroem import Nystroem
from .positive import GaussianProcessKernel, PositiveKernel

__version__: str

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
    "NearestGraphs",
    "Nystroem",
    "PositiveKernel",
    "RandomWalk",
    "ShortestPath",
    "WGDLClassifier",
    "WLSubtree",
    "as_graphs",
    "distributed",
    "evaluate",
    "fetch_tu",
    "make_motif_graphs",
    "ot",
    "plot",
    "read_graphs",
    "read_tu",
    "show_config",
]
