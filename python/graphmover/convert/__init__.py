"""The one path from other libraries' objects to graphs.

A reader for each library turns an object into `Parts`, doing as little as it can for one
graph. `assemble` then validates and sorts the edges of many graphs together.
"""

from ._assemble import assemble
from ._convert import as_graphs, convert, graph_list
from ._molecules import heavy_atoms, parse_smiles
from ._parts import Names, Options, Parts

__all__ = [
    "Names",
    "Options",
    "Parts",
    "as_graphs",
    "assemble",
    "convert",
    "graph_list",
    "heavy_atoms",
    "parse_smiles",
]
