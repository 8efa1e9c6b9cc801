"""Graph distances, kernels and classifiers built on optimal transport."""

from importlib.metadata import version

from . import ot
from ._config import show_config
from .datasets import Dataset, fetch_tu, make_motif_graphs, read_tu
from .graph import Graph
from .networks import GCNClassifier, GINClassifier, WGDLClassifier
from .wwls import WWLS

__version__ = version("graphmover")

__all__ = [
    "WWLS",
    "Dataset",
    "GCNClassifier",
    "GINClassifier",
    "Graph",
    "WGDLClassifier",
    "fetch_tu",
    "make_motif_graphs",
    "ot",
    "read_tu",
    "show_config",
]
