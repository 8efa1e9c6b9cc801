"""Converting and reading graphs, against the source library's own time."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx
import torch
from rdkit import Chem
from scipy import sparse
from torch_geometric.data import InMemoryDataset
from torch_geometric.io import read_tu_data

import graphmover as gm
from graphmover.datasets._fetch import cache_folder

from .forms import as_igraph, geometric, matrix, walk_igraph, walk_molecule, walk_networkx
from .harness import duration, header, race, ratio, row
from .shapes import DRUGS, molecule_like

DISTINCT, TOTAL = 5000, 100_000


def convert(name: str, objects: Any, walk: Callable[[Any], object] | None = None) -> None:
    def peer() -> None:
        for item in objects if walk else ():
            walk(item)  # type: ignore[misc]

    ours, theirs = race(lambda: gm.as_graphs(objects, progress=False), peer)
    row(name, duration(ours * TOTAL / len(objects)), f"{ours / theirs:.1f}" if walk else "")


def conversions() -> None:
    header(
        "Converting graphs of about 29 nodes", "from", "100,000 graphs", "in walks of the source"
    )
    graphs, copies = molecule_like(DISTINCT).graphs, TOTAL // DISTINCT
    convert("NumPy matrices", list(map(matrix, graphs)) * copies)
    convert("SciPy CSR matrices", [sparse.csr_array(matrix(g)) for g in graphs] * copies)
    convert(
        "GraKeL's pairs", [[matrix(g), dict(enumerate(g.labels or ()))] for g in graphs] * copies
    )
    data, dataset = list(map(geometric, graphs)) * copies, InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(data)
    convert("PyG Data", data)
    convert("a PyG dataset", dataset)
    convert("networkx", [g.to_networkx() for g in graphs], walk_networkx)
    convert("igraph", list(map(as_igraph, graphs)), walk_igraph)
    convert("RDKit molecules", list(map(Chem.MolFromSmiles, DRUGS)) * 500, walk_molecule)
    convert("SMILES", DRUGS * 500, lambda smiles: walk_molecule(Chem.MolFromSmiles(smiles)))


def readers(folder: Path) -> None:
    def read(name: str, path: Path, peer_name: str, peer: Callable[[], object]) -> None:
        ours, theirs = race(lambda: gm.read_graphs(path, progress=False), peer)
        row(name, duration(ours), peer_name, ratio(theirs, ours))

    header("Reading files", "file", "ours", "peer", "ratio")
    gm.fetch_tu("NCI1")
    with zipfile.ZipFile(cache_folder() / "NCI1.zip") as archive:
        archive.extractall(folder)
    raw = next(folder.rglob("NCI1_A.txt")).parent
    read("NCI1", raw, "PyG's reader", lambda: read_tu_data(str(raw), "NCI1"))

    table, sdf = folder / "a.csv", folder / "a.sdf"
    table.write_text("smiles,target\n" + "".join(f"{smiles},1\n" for smiles in DRUGS * 500))
    sdf.write_text(
        "".join(Chem.MolToMolBlock(Chem.MolFromSmiles(s)) + "$$$$\n" for s in DRUGS) * 500
    )
    smiles = Chem.SmilesMolSupplier
    read("CSV", table, "RDKit, walked", lambda: list(map(walk_molecule, smiles(str(table), ","))))
    read(
        "SDF", sdf, "RDKit, walked", lambda: list(map(walk_molecule, Chem.SDMolSupplier(str(sdf))))
    )
    for kind in "gml", "graphml":
        (files := folder / kind).mkdir()
        for k, g in enumerate(molecule_like(500)):
            getattr(as_igraph(g), f"write_{kind}")(str(files / f"{k}.{kind}"))
        parse = networkx.read_graphml if kind == "graphml" else lambda f: networkx.read_gml(f, None)
        read(kind.upper(), files, "networkx", lambda: list(map(parse, files.iterdir())))


if __name__ == "__main__":
    torch.set_num_threads(1)
    conversions()
    with tempfile.TemporaryDirectory() as scratch:
        readers(Path(scratch))
