"""Reads any supported file, or a folder of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._checks import check_flag, check_integer
from .._matrix_file import PathLike
from ..convert import Names, Options, convert
from . import _formats
from ._bytes import decode, read_bytes
from ._records import Cell, Key, Record, find_key, target_column
from ._smiles import read_table
from ._tu import read_tu
from ._tu_files import is_tu
from .dataset import Dataset

_SUFFIXES = ".csv", ".tsv", ".tab", ".smi", ".smiles", ".sdf", ".sd", ".mol", ".gml", ".graphml"


def read_graphs(
    path: PathLike | Sequence[PathLike],
    target: Key | Sequence[Key] | None = None,
    *,
    smiles: Key | None = None,
    node_label: Names = None,
    edge_label: Names = None,
    node_features: Names = None,
    directed: bool | None = None,
    progress: bool = True,
) -> Dataset:
    """Read SMILES tables, SDF, GML, GraphML or a TU dataset, gzipped or not.

    Parameters
    ----------
    path : path or list of paths
        A file, whose suffix tells its format, or a folder of such files. A folder is read in
        the order of the names, with 2 before 10.
    target : str, int or list of them, optional
        The table's column, the SDF's data item or the graph's attribute that holds the target,
        in any letter case. By default "target", if there is one. A list gives a matrix.
    smiles : str or int, optional
        The column of a table that holds the SMILES. By default it is found by its name.
        In a table with no header, columns go by their position from 0.
    node_label, edge_label, node_features, directed, progress
        As for `as_graphs`.

    Raises
    ------
    ValueError
        If anything cannot be read. It names the file, and the line or the record.
    """
    options = Options(node_label, edge_label, node_features, directed)
    progress = check_flag("progress", progress)
    if not isinstance(smiles, str | None):
        smiles = check_integer("smiles, if not a name,", smiles, 0, 10_000)
    given = [path] if isinstance(path, str | os.PathLike) else path
    if not (paths := [Path(one).expanduser() for one in given]):
        raise ValueError("path lists no files")
    if len(paths) == 1 and is_tu(paths[0]):
        return _read_tu(paths[0], target, options)

    files = [file for one in paths for file in _files(one)]
    records: Iterable[Record] = (record for file in files for record in _records(file, smiles))
    if node_label is None and all(_suffix(file) == ".gml" for file in files):
        records = list(records)
        _formats.drop_node_names(records)
    targets = _Targets(target)
    graphs = convert(map(targets.take, records), options, targets.places.__getitem__, progress)
    return Dataset(graphs, targets.array(), paths[0].resolve().name.partition(".")[0])


def _read_tu(path: Path, target: object, options: Options) -> Dataset:
    if target is not None:
        raise ValueError(f"{path} is a TU dataset, whose targets have no names to choose")
    data = read_tu(path)
    data.graphs = convert(data.graphs, options, "graph {}".format, progress=False)
    return data


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if not file.name.startswith(".")]
    if not (files := [file for file in files if _suffix(file) in _SUFFIXES]):
        raise ValueError(f"{path} holds no TU dataset, and no file ending {', '.join(_SUFFIXES)}")
    return sorted(files, key=lambda file: (_natural(file.name), file.name))


def _natural(name: str) -> list[int | str]:
    return [int(part) if k % 2 else part.lower() for k, part in enumerate(re.split(r"(\d+)", name))]


def _records(path: Path, smiles: Key | None) -> Iterator[Record]:
    name, suffix = str(path), _suffix(path)
    if suffix not in (*_SUFFIXES, ".txt"):
        path.stat()  # A mistyped name is better told as that.
        raise ValueError(f"{name}: the suffix must be one of {', '.join(_SUFFIXES)}, .txt or .zip")
    content = read_bytes(path)
    if suffix in (".sdf", ".sd", ".mol"):
        records = _formats.read_sdf(name, content)
    elif suffix == ".gml":
        records = _formats.read_gml(name, decode(name, content))
    elif suffix == ".graphml":
        records = _formats.read_graphml(name, content)
    else:
        records = read_table(name, decode(name, content), suffix, smiles)
    if (first := next(records, None)) is None:
        raise ValueError(f"{name} holds no graphs")
    yield first
    yield from records


class _Targets:
    """Keeps each record's place and target as it goes by, and not its bulky molecule."""

    def __init__(self, target: Key | Sequence[Key] | None) -> None:
        if target == []:
            raise ValueError("target lists no columns")
        self._target = target
        self._as_matrix = isinstance(target, Sequence) and not isinstance(target, str)
        wanted: Any = target if self._as_matrix else ["target" if target is None else target]
        self._cells: dict[Key, list[Cell]] = {name: [] for name in wanted}
        self._seen: list[Any] = []
        self._found: set[Key] = set()
        self.places: list[str] = []

    def take(self, record: Record) -> Any:
        place, graph, fields = record
        self.places.append(place)
        for name, cells in self._cells.items():
            key = find_key(name, fields, place)
            if isinstance(value := None if key is None else fields[key], ValueError):
                raise ValueError(f"{place}: {value}")
            cells.append(Cell(place, value))
            if key is not None:
                self._found.add(name)
        if len(self.places) == 1:
            self._seen = list(fields)
        return graph

    def array(self) -> NDArray[Any] | None:
        for name in self._cells.keys() - self._found:
            if self._target is None:
                return None
            raise ValueError(f"{self.places[0]}: there is no {name!r} among {self._seen}")
        columns = [target_column(name, cells) for name, cells in self._cells.items()]
        return np.column_stack(columns) if self._as_matrix else columns[0]
