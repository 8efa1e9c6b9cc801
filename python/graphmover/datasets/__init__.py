"""Collections of graphs: read from files, downloaded or generated."""

from ._fetch import fetch_tu
from ._motifs import make_motif_graphs
from ._read import read_graphs
from ._tu import read_tu
from .dataset import Dataset

__all__ = ["Dataset", "fetch_tu", "make_motif_graphs", "read_graphs", "read_tu"]
