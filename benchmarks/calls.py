"""Every public call, each beside its fastest peer, ready to be timed on any graphs."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import combinations, product
from pathlib import Path
from typing import Any

import grakel
import networkx
import numpy as np
import ot
import torch
from rdkit import Chem
from scipy import sparse
from sklearn.metrics.pairwise import manhattan_distances

import graphmover as gm

from . import forms, peers
from .peers import Peer
from .script import subtree_counts
from .shapes import DRUGS
from .torch_wgdl import TorchWGDL

Graphs = list[gm.Graph]
Prepare = Callable[[Graphs], Peer]

QUIET: dict[str, Any] = {"n_jobs": 1, "progress": False}
EPOCHS = 5
SCRIPT = Path(__file__).with_name("script.py")
LEAN_POT = {f"POT_BACKEND_DISABLE_{name}": "1" for name in ("PYTORCH", "JAX")}  # Seconds to import.


def kernel(measure: Any) -> Prepare:
    return lambda graphs: lambda: measure.set_params(**QUIET).kernel(graphs)


def of_grakel(kind: Any, **parameters: object) -> Prepare:
    return lambda graphs: peers.with_grakel(kind, graphs, **parameters)


def pot(pairs_of: Callable[[int], list[tuple[int, int]]], *, exact: bool = True) -> Prepare:
    """POT's solver with its costs made beforehand, on a sample of the pairs."""

    def prepare(graphs: Graphs) -> Peer:
        points, pairs = subtree_counts(graphs, 2), pairs_of(len(graphs))
        sample = pairs[:: -(-len(pairs) // (2000 if exact else 200))]
        costs = [manhattan_distances(points[i], points[j]) for i, j in sample]
        solve = peers.pot_solver(costs) if exact else peers.pot_sinkhorn(costs)
        return _Scaled(solve, len(pairs) / len(sample))

    return prepare


class _Scaled:
    """A peer that does a share of the work."""

    def __init__(self, run: Peer, factor: float) -> None:
        self.run, self.factor = run, factor

    def __call__(self) -> Any:
        return self.run()


def all_pairs(n: int) -> list[tuple[int, int]]:
    return list(combinations(range(n), 2))


def last_with_rest(n: int) -> list[tuple[int, int]]:
    return [(n - 1, k) for k in range(n - 1)]


def with_landmarks(n: int) -> list[tuple[int, int]]:
    return list(product(range(n), range(min(n, 32))))


def fitted(estimator: Any, method: str) -> Prepare:
    def prepare(graphs: Graphs) -> Peer:
        call = getattr(estimator.fit(graphs[:-1]), method)
        return lambda: call(graphs[-1:])

    return prepare


def mean_by_script(graphs: Graphs) -> Peer:
    def run() -> Any:
        points, sizes = subtree_counts(graphs, 2), np.array([g.n_nodes for g in graphs])
        averaging = np.repeat(1 / sizes, sizes), np.arange(sizes.sum()), np.cumsum([0, *sizes])
        return manhattan_distances(sparse.csr_matrix(averaging) @ sparse.vstack(points))

    return run


def match_by_script(graphs: Graphs) -> Peer:
    return lambda: ot.emd([], [], manhattan_distances(*subtree_counts(graphs[-2:], 2)))


def network(*, training: bool) -> tuple[Prepare, Prepare]:
    def trained(graphs: Graphs) -> tuple[gm.WGDLClassifier, Any]:
        y = np.arange(len(graphs)) % 2
        model = gm.WGDLClassifier(epochs=1, random_state=0, **QUIET).fit(graphs, y)
        return model.set_params(epochs=EPOCHS), y

    def ours(graphs: Graphs) -> Peer:
        model, y = trained(graphs)
        return lambda: model.fit(graphs, y) if training else model.predict_proba(graphs)

    def theirs(graphs: Graphs) -> Peer:
        model, y = trained(graphs)
        twin = TorchWGDL(model)
        samples = list(map(twin.convert, graphs))
        if training:
            return _Scaled(lambda: twin.epoch(samples, torch.from_numpy(y)), EPOCHS)
        predict: Peer = torch.inference_mode()(lambda: twin.predict_proba(samples))
        return predict

    return ours, theirs


def converter(
    form: Callable[[gm.Graph], Any], peer: Callable[[Any], object]
) -> tuple[Prepare, Prepare]:
    def timed(call: Callable[[list[Any]], object]) -> Prepare:
        def prepare(graphs: Graphs) -> Peer:
            objects = list(map(form, graphs))
            return lambda: call(objects)

        return prepare

    return timed(gm.as_graphs), timed(lambda objects: list(map(peer, objects)))


def networkx_to_grakel(graph: Any) -> object:
    return list(grakel.graph_from_networkx([graph], "label"))


def on_files(write: Callable[[Graphs, Path], Path], read: Callable[[Path], object]) -> Prepare:
    def prepare(graphs: Graphs) -> Peer:
        folder = tempfile.TemporaryDirectory()
        path = write(graphs, Path(folder.name))
        return lambda: (folder, read(path))

    return prepare


def write_table(graphs: Graphs, folder: Path) -> Path:
    rows = (f"{'C' * (k // len(DRUGS) % 9)}{DRUGS[k % len(DRUGS)]},1\n" for k in range(len(graphs)))
    (folder / "a.csv").write_text("smiles,target\n" + "".join(rows))
    return folder / "a.csv"


def write_graphml(graphs: Graphs, folder: Path) -> Path:
    for k, graph in enumerate(graphs):
        networkx.write_graphml(graph.to_networkx(), folder / f"{k}.graphml")
    return folder


def python(*arguments: object) -> object:
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, env=os.environ | LEAN_POT
    )


NEAREST = gm.NearestGraphs(gm.WWLS(**QUIET), 1)

# The usual number of graphs, the peer's name, ours and the peer.
CALLS: dict[str, tuple[int, str, Prepare, Prepare]] = {
    "WWLS": (100, "POT's C++", kernel(gm.WWLS()), pot(all_pairs)),
    "WWLS, mean": (200, "SciPy + scikit-learn", kernel(gm.WWLS(solver="mean")), mean_by_script),
    "WWLS, Sinkhorn": (20, "POT", kernel(gm.WWLS(solver="sinkhorn")), pot(all_pairs, exact=False)),
    "WWL": (200, "wwl", kernel(gm.WWL()), lambda g: peers.with_wwl(g, features=False)),
    "FGW": (15, "POT", kernel(gm.FGW()), peers.with_pot),
    "WLSubtree": (200, "GraKeL", kernel(gm.WLSubtree()), of_grakel(grakel.WeisfeilerLehman)),
    "WLOA": (200, "GraKeL", kernel(gm.WLOA()), of_grakel(peers.GRAKEL_WLOA)),
    "ShortestPath": (200, "GraKeL", kernel(gm.ShortestPath()), of_grakel(grakel.ShortestPath)),
    "RandomWalk": (
        100,
        "GraKeL",
        kernel(gm.RandomWalk(1e-4)),
        of_grakel(grakel.RandomWalk, lamda=1e-4),
    ),
    "transform of one": (
        1000,
        "POT's C++",
        fitted(gm.WWLS(gamma=1, **QUIET), "transform"),
        pot(last_with_rest),
    ),
    "nearest to one": (1000, "POT's C++", fitted(NEAREST, "kneighbors"), pot(last_with_rest)),
    "match": (0, "scikit-learn + POT", lambda g: lambda: gm.WWLS().match(*g[-2:]), match_by_script),
    "Nystroem": (
        1000,
        "POT's C++",
        lambda g: lambda: gm.Nystroem(gm.WWLS(**QUIET), 32).fit_transform(g),
        pot(with_landmarks),
    ),
    f"WGDL, {EPOCHS} epochs": (200, "PyTorch", *network(training=True)),
    "WGDL prediction": (200, "PyTorch", *network(training=False)),
    "from matrices": (1000, "igraph", *converter(forms.matrix, forms.matrix_to_igraph)),
    "from PyG": (1000, "PyG, to SciPy", *converter(forms.geometric, forms.geometric_to_scipy)),
    "from networkx": (1000, "GraKeL", *converter(gm.Graph.to_networkx, networkx_to_grakel)),
    "from igraph": (1000, "walking it", *converter(forms.as_igraph, forms.walk_igraph)),
    "reading GraphML": (
        100,
        "networkx",
        on_files(write_graphml, gm.read_graphs),
        on_files(write_graphml, lambda folder: list(map(networkx.read_graphml, folder.iterdir()))),
    ),
}
# These make their own molecules, so shapes mean nothing to them.
SHAPELESS: dict[str, tuple[int, str, Prepare, Prepare]] = {
    "reading SMILES": (
        200,
        "RDKit, walked",
        on_files(write_table, gm.read_graphs),
        on_files(
            write_table,
            lambda path: list(map(forms.walk_molecule, Chem.SmilesMolSupplier(str(path), ","))),
        ),
    ),
    "graphmover distances": (
        100,
        "a script with POT",
        on_files(
            write_table,
            lambda path: python(
                "-m", "graphmover", "distances", path, "-qj1", "-o", path.with_suffix(".npy")
            ),
        ),
        on_files(write_table, lambda path: python(SCRIPT, path, path.with_suffix(".npy"))),
    ),
    "import graphmover": (
        0,
        "import grakel",
        lambda _: lambda: python("-c", "import graphmover"),
        lambda _: lambda: python("-c", "import grakel"),
    ),
    "the same, and WWLS": (
        0,
        "import grakel",
        lambda _: lambda: python("-c", "from graphmover import WWLS"),
        lambda _: lambda: python("-c", "import grakel"),
    ),
}
