"""Reads SMILES and RDKit's molecules."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .._optional import require
from ._parts import Options, Parts

# RDKit's search for rings takes minutes on much longer ones, and cannot be interrupted.
MAX_SMILES_LENGTH = 10_000


def parse_smiles(text: str) -> Any:
    chem, parameters, block_logs = _parser()
    smiles = text.strip()
    if not smiles:
        raise ValueError("the SMILES is empty")
    if len(smiles) > MAX_SMILES_LENGTH:
        raise ValueError(f"the SMILES has over {MAX_SMILES_LENGTH:,} characters")
    cause = "check its syntax"
    if smiles.isascii() and smiles.isprintable():  # RDKit drops the rest without a word.
        with block_logs():
            if (molecule := chem.MolFromSmiles(smiles, parameters)) is not None:
                try:
                    return heavy_atoms(_sanitised(molecule))
                except ValueError as problem:
                    cause = str(problem)
    raise ValueError(f"{smiles[:80]!r} is not a valid SMILES: {cause}")


def _sanitised(molecule: Any) -> Any:
    try:
        _parser()[0].SanitizeMol(molecule)
    except RuntimeError:  # As for an impossible charge. Other faults are ValueErrors.
        raise ValueError("RDKit cannot make sense of its atoms") from None
    return molecule


def heavy_atoms(molecule: Any) -> Any:
    """Remove hydrogens, even those that RDKit keeps for their isotope or stereochemistry."""
    if molecule.GetNumHeavyAtoms() == molecule.GetNumAtoms():
        return molecule
    chem, _, block_logs = _parser()
    parameters = chem.RemoveHsParameters()
    parameters.removeIsotopes = parameters.removeDefiningBondStereo = True
    with block_logs():
        return chem.RemoveHs(molecule, parameters)


@functools.cache
def _parser() -> tuple[Any, Any, Any]:
    chem = require("rdkit.Chem")
    parameters = chem.SmilesParserParams()
    parameters.parseName = False  # Or else "CC O" is ethane, named O.
    parameters.sanitize = parameters.removeHs = False  # These would also work out stereochemistry.
    return chem, parameters, require("rdkit.rdBase").BlockLogs


def read_smiles(text: str, options: Options) -> Parts:
    return _read(parse_smiles(text), options)


def read_molecule(molecule: Any, options: Options) -> Parts:
    """Give a molecule the graph that its SMILES has, with or without AddHs and Kekulize."""
    if molecule.NeedsUpdatePropertyCache() or _may_be_kekulised(molecule):
        chem, _, block_logs = _parser()
        with block_logs():
            molecule = _sanitised(chem.Mol(molecule))
    counts_hydrogens = options.node_label in (None, "label")
    return _read(heavy_atoms(molecule) if counts_hydrogens else molecule, options)


def _may_be_kekulised(molecule: Any) -> bool:
    return not molecule.HasSubstructMatch(_aromatic_atom())


@functools.cache
def _aromatic_atom() -> Any:
    return _parser()[0].MolFromSmarts("a")


def _read(molecule: Any, options: Options) -> Parts:
    # Indexing is several times quicker than GetAtoms() and GetBonds().
    atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
    bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))

    def column(name: str) -> list[object]:
        return list(map(_ATOM_ATTRIBUTES[name], atoms))

    return Parts(
        len(atoms),
        [bond.GetBeginAtomIdx() for bond in bonds],
        [bond.GetEndAtomIdx() for bond in bonds],
        False,
        options.labels(_ATOM_ATTRIBUTES, column),
        options.features(_ATOM_ATTRIBUTES, column),
        options.edge_labels(["label", "bond"], lambda _: list(map(_bond_label, bonds))),
    )


def _atom_label(atom: Any) -> str:
    return _spell_atom(
        atom.GetSymbol(), atom.GetIsAromatic(), atom.GetTotalNumHs(True), atom.GetFormalCharge()
    )


@functools.cache
def _spell_atom(element: str, aromatic: bool, hydrogens: int, charge: int) -> str:
    """Spell an atom as SMILES does in brackets: CH3, cH, NH4+, Fe+2."""
    counts = [("H", hydrogens), ("+", charge), ("-", -charge)]
    suffix = "".join(f"{sign}{n if n > 1 else ''}" for sign, n in counts if n > 0)
    return (element.lower() if aromatic else element) + suffix


def _bond_label(bond: Any) -> str:
    return "aromatic" if bond.GetIsAromatic() else _spell_bond(bond.GetBondType())


@functools.cache
def _spell_bond(kind: object) -> str:
    return str(kind).lower()


_ATOM_ATTRIBUTES: dict[str, Callable[[Any], object]] = {
    "label": _atom_label,
    "element": lambda atom: atom.GetSymbol(),
    "atomic_number": lambda atom: atom.GetAtomicNum(),
    "charge": lambda atom: atom.GetFormalCharge(),
    "hydrogens": lambda atom: atom.GetTotalNumHs(True),
    "aromatic": lambda atom: atom.GetIsAromatic(),
}
