"""Pictures, through matplotlib. Each function takes ``ax`` and returns it."""

from ._datasets import distances, embedding
from ._graphs import graph, match, subtree
from ._networks import dictionary, key_distances, training

__all__ = [
    "dictionary",
    "distances",
    "embedding",
    "graph",
    "key_distances",
    "match",
    "subtree",
    "training",
]
