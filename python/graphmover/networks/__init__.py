"""Neural graph classifiers, trained in Go."""

from .pooling import GCNClassifier, GINClassifier
from .wgdl import WGDLClassifier

__all__ = ["GCNClassifier", "GINClassifier", "WGDLClassifier"]
