"""Graph distances, kernels and classifiers built on optimal transport."""

from importlib.metadata import version

import lazy_loader

__version__ = version("graphmover")

# The public names are in __init__.pyi. Each loads on first use, since scikit-learn takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
