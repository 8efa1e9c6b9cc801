"""SDF through RDKit, and GML and GraphML through networkx."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import ParseError

from .._optional import require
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
    # RDKit takes empty lines at the end for one more molecule.
    molecules = chem.ForwardSDMolSupplier(io.BytesIO(content.rstrip() + b"\n"))
    with block_logs():
        for number, molecule in enumerate(molecules, start=1):
            place = f"{name}, record {number}"
            if molecule is None:
                raise ValueError(f"{place}: RDKit cannot read it; check its layout and valences")
            yield Record(place, molecule, _Properties(molecule))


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


def drop_node_names(graphs: list[Any]) -> None:
    """networkx writes each node's number as its GML label, which would make node order matter."""
    nodes = [node for graph in graphs for node in graph.nodes(data=True)]
    if all(attributes.get("label") == str(number) for number, attributes in nodes):
        for _, attributes in nodes:
            del attributes["label"]
