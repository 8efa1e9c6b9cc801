"""SDF through RDKit, and GML and GraphML through networkx."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import ParseError

from .._optional import require
from ..convert import heavy_atoms
from ._records import Record


class _Properties(Mapping[str, str]):
    """A molecule's data items, decoded only when asked for: the others may be in any encoding."""

    def __init__(self, molecule: Any) -> None:
        self._molecule, self._names = molecule, ["_Name", *molecule.GetPropNames()]

    def __getitem__(self, name: str) -> str:
        return str(self._molecule.GetProp(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def read_sdf(name: str, content: bytes) -> Iterator[Record]:
    chem, block_logs = require("rdkit.Chem"), require("rdkit.rdBase").BlockLogs
    if not content.strip():
        return
    # RDKit takes empty lines at the end for one more molecule.
    molecules, number = chem.ForwardSDMolSupplier(io.BytesIO(content.rstrip() + b"\n")), 0
    with block_logs():
        for number, molecule in enumerate(molecules, start=1):
            place = f"{name}, record {number}"
            if molecule is None:
                raise ValueError(f"{place}: RDKit cannot read it; check its layout and valences")
            yield Record(place, heavy_atoms(molecule), _Properties(molecule))
    if (written := content.count(b"\nM  END")) > number:  # RDKit says nothing of those it skips.
        raise ValueError(
            f"{name} has {written} molecules in {number} records; each must end with $$$$, "
            "and each data item with an empty line"
        )


_GML_START = re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE)


def read_gml(name: str, text: str) -> Iterator[Record]:
    networkx = require("networkx")
    if not re.search(r"\bmultigraph\s", text):  # Or else a repeated edge is an error.
        text = _GML_START.sub(r"\g<0> multigraph 1 ", text, count=1)
    try:
        graph = networkx.parse_gml(text, label=None)  # Labels repeat, so they cannot name nodes.
    except (networkx.NetworkXError, *_MALFORMED) as error:
        raise ValueError(f"{name} is not valid GML: {str(error)[:200]}") from None
    yield Record(name, graph, graph.graph)


def read_graphml(name: str, content: bytes) -> Iterator[Record]:
    networkx = require("networkx")
    content = content.lstrip().replace(b"<graphml>", _GRAPHML_ROOT, 1)
    try:  # networkx.read_graphml would return the first graph alone.
        graphs = list(networkx.readwrite.graphml.GraphMLReader()(string=content))
    except (networkx.NetworkXError, ParseError, *_MALFORMED) as error:
        raise ValueError(f"{name} is not valid GraphML: {str(error)[:200]}") from None
    for number, graph in enumerate(graphs, start=1):
        for kind, items in ("node", graph.nodes(data=True)), ("edge", graph.edges(data=True)):
            defaults = graph.graph.pop(f"{kind}_default", {})
            for *_, attributes in items:
                attributes.update(defaults | attributes)
        yield Record(f"{name}, graph {number}", graph, graph.graph)


_GRAPHML_ROOT = b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
# What networkx's parsers let escape from a damaged file.
_MALFORMED = ValueError, TypeError, LookupError, AttributeError, RecursionError


def drop_node_names(records: list[Record]) -> None:
    """networkx writes each node's name as its GML label, which would make names matter."""
    graphs = [dict(record.graph.nodes(data="label")) for record in records]
    labels = [label for graph in graphs for label in graph.values()]
    if labels == [str(node) for graph in graphs for node in graph]:
        for record in records:
            for _, attributes in record.graph.nodes(data=True):
                del attributes["label"]
        return
    unique = {*map(type, labels)} == {str} and all(map(_is_as_networkx_writes, graphs))
    if unique and (all(map(str.isdecimal, labels)) or max(map(len, graphs)) >= 10):
        raise ValueError(
            f"{records[0].place}: no label repeats, so they may be the nodes' names; say which "
            'with node_label="label", node_label="degree" or another attribute'
        )


def _is_as_networkx_writes(labels: dict[Any, str]) -> bool:
    return list(labels) == list(range(len(set(labels.values()))))
