"""Seeded inputs for the benchmarks."""

from __future__ import annotations

import graphmover as gm

DRUGS = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "CC(C)Cc1ccc(cc1)C(C)C(=O)O",
    "CC1(C)SC2C(NC(=O)Cc3ccccc3)C(=O)N2C1C(=O)O",
    "CCN(CC)CCCC(C)Nc1ccnc2cc(Cl)ccc12",
    "Cc1ccc(NC(=O)c2ccc(CN3CCN(C)CC3)cc2)cc1Nc1nccc(n1)-c1cccnc1",
    "CC(C)c1c(C(=O)Nc2ccccc2)c(-c2ccccc2)c(-c2ccc(F)cc2)n1CCC(O)CC(O)CC(=O)O",
]


def molecule_like(n: int, seed: int = 0) -> gm.Dataset:
    """Graphs of 17 to 41 nodes, which is about NCI1's size."""
    return gm.make_motif_graphs(n, backbone=(12, 36), random_state=seed)
