"""Finds the reader for each object, whatever holds them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import closing
from operator import length_hint
from typing import Any

import numpy as np
from scipy import sparse

from .._checks import check_flag, check_integer
from .._progress import ProgressBar
from ..graph import MAX_NODES, Graph
from . import _geometric
from ._assemble import Place, assemble
from ._attributed import read_igraph, read_networkx
from ._grakel import read_grakel, read_sequence
from ._matrices import read_dense, read_sparse
from ._molecules import read_molecule, read_smiles
from ._parts import Names, Options, Parts

Reader = Callable[[Any, Options], Parts]

_GRAPHS_AT_ONCE = 512
_DEFAULTS = Options()
_FOREIGN: dict[str, Reader] = {
    "networkx.Graph": read_networkx,
    "igraph.Graph": read_igraph,
    "rdkit.Chem.rdchem.Mol": read_molecule,
    "torch_geometric.data.Data": _geometric.read_data,
    "grakel.Graph": read_grakel,
}


def as_graphs(
    objects: Iterable[Any],
    node_label: Names = None,
    edge_label: Names = None,
    node_features: Names = None,
    directed: bool | None = None,
    *,
    progress: bool = True,
) -> list[Graph]:
    """Convert other libraries' graphs, as every estimator does with these defaults.

    Parameters
    ----------
    objects : list, generator, array, pandas Series or PyTorch Geometric dataset
        Of SMILES, RDKit molecules, networkx or igraph graphs, PyTorch Geometric ``Data``,
        NumPy or SciPy adjacency matrices, GraKeL's ``[graph, labels]`` or ``Graph``, or `Graph`.
    node_label : str or list of str, optional
        The attribute that labels the nodes; several make a tuple. By default it is "label",
        which for an atom is its element, aromaticity, hydrogens and charge. Atoms also have
        "element". "degree" drops the labels, so that measures go by degree.
    edge_label : str or list of str, optional
        By default "label", if every edge has a usable one. A matrix has "weight".
    node_features : str or list of str, optional
        Real-valued attributes, each a number or a vector. By default "features", if present.
    directed : bool, optional
        What one-way entries of a matrix or an ``edge_index`` mean; unless this is given they
        are an error. False also drops the direction of any directed graph.
    progress : bool, default=True
        Whether work that lasts over a second shows a progress bar.

    Examples
    --------
    >>> as_graphs([np.ones((3, 3)) - np.eye(3)])
    [<Graph: 3 nodes, 3 edges>]
    """
    options = Options(node_label, edge_label, node_features, directed)
    return graph_list("objects", objects, check_flag("progress", progress), options)


def graph_list(
    name: str, objects: Iterable[Any], progress: bool = False, options: Options = _DEFAULTS
) -> list[Graph]:
    """Convert a parameter, naming it in errors."""
    if options == _DEFAULTS and type(objects) is list and {*map(type, objects)} <= {Graph}:
        return objects.copy()
    return convert(_each_object(name, objects), options, f"{name}[{{}}]".format, progress)


def convert(objects: Iterable[Any], options: Options, place: Place, progress: bool) -> list[Graph]:
    graphs: list[Graph] = []
    pending: list[Parts] = []
    keep = options == _DEFAULTS

    def flush() -> None:
        if pending:
            graphs.extend(assemble(pending, options, lambda g: place(len(graphs) + g)))
            pending.clear()

    with closing(ProgressBar("Converting", "graph", enabled=progress)) as bar:
        total = length_hint(objects)
        for index, item in enumerate(objects):
            if keep and not pending and type(item) is Graph:
                graphs.append(item)
                continue
            try:
                parts = _reader(type(item))(item, options)  # type: ignore[arg-type]
                if parts.n_nodes > MAX_NODES:
                    check_integer("the number of nodes", parts.n_nodes, 0, MAX_NODES)
            except (ValueError, TypeError) as error:
                kind = ValueError if isinstance(error, ValueError) else TypeError
                raise kind(f"{place(index)}: {error}") from None
            pending.append(parts)
            if len(pending) == _GRAPHS_AT_ONCE:
                flush()
                bar.update(len(graphs), total)
        flush()
        bar.update(len(graphs), total)
    return graphs


def _inherits(kind: type, qualified_name: str) -> bool:
    """Import nothing: if a library has made an object, it is loaded already."""
    module, _, name = qualified_name.rpartition(".")
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


@functools.lru_cache(64)
def _reader(kind: type) -> Reader:
    own: list[tuple[Any, Reader]] = [
        (Graph, _read_graph),
        (str, read_smiles),
        (np.ndarray, _read_array),
        (sparse.spmatrix | sparse.sparray, read_sparse),
        (list | tuple, read_sequence),
        (_geometric.Fields, _geometric.read_fields),
    ]
    readers = [reader for base, reader in own if issubclass(kind, base)]
    if not _inherits(kind, "torch_geometric.data.Batch"):
        readers += [reader for name, reader in _FOREIGN.items() if _inherits(kind, name)]
    if _inherits(kind, "torch.Tensor") or _inherits(kind, "pandas.DataFrame"):
        readers.append(read_dense)
    return readers[0] if readers else _refuse


def _read_graph(graph: Graph, options: Options) -> Parts:
    options.refuse_names()
    labels = None if options.node_label == "degree" else graph.labels
    tails, heads = graph.edges.T
    return Parts(
        graph.n_nodes, tails, heads, graph.directed, labels, graph.features, graph.edge_labels
    )


def _read_array(array: Any, options: Options) -> Parts:
    is_pair = array.ndim == 1 and array.dtype.kind == "O"  # GraKeL's, after np.array(graphs).
    return (read_sequence if is_pair else read_dense)(array, options)


def _refuse(item: Any, options: Options) -> Parts:
    missing = item is None or (isinstance(item, float) and np.isnan(item))
    if missing or _inherits(type(item), "pandas.api.typing.NAType"):
        raise ValueError(f"it is {item}: a missing graph, or a molecule that RDKit could not read")
    advice = "; if the list is one graph, wrap it" if isinstance(item, Mapping) else ""
    raise TypeError(f"it must be a graph, not {type(item).__name__}{advice}")


def _each_object(name: str, objects: Any) -> Iterable[Any]:
    kind: Any = type(objects)
    if _inherits(kind, "torch_geometric.data.Batch"):
        return list(objects.to_data_list())
    if _inherits(kind, "torch_geometric.data.Dataset"):
        return _geometric.each_graph(objects)
    if _inherits(kind, "pandas.DataFrame"):
        if objects.shape[1] != 1:
            raise TypeError(f"{name} has {objects.shape[1]} columns; pass the one with the graphs")
        return list(objects.iloc[:, 0])
    if isinstance(objects, np.ndarray) or _inherits(kind, "torch.Tensor"):
        objects = np.asarray(objects)
        if objects.ndim == 2 and objects.shape[1] == 1 and objects.dtype.kind in "OUT":
            objects = objects[:, 0]  # One column, as ColumnTransformer passes it.
            objects = [[item] if isinstance(item, Mapping | Set) else item for item in objects]
            return objects  # type: ignore[no-any-return]
        single = objects.ndim == 0 or (objects.ndim == 2 and objects.dtype.kind != "O")
    else:
        single = _reader(kind) is not _refuse and not isinstance(objects, list | tuple)
    if single:
        raise TypeError(f"{name} must be a list of graphs; wrap a single one, as in [graph]")
    indexable = hasattr(objects, "__getitem__") and hasattr(objects, "__len__")
    if isinstance(objects, Mapping | Set | bytes) or not (
        isinstance(objects, Iterable) or indexable
    ):
        raise TypeError(f"{name} must be a list of graphs, not {kind.__name__}")
    return objects  # type: ignore[no-any-return]
