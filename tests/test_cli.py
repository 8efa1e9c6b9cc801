import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import graphmover as gm
from graphmover.cli import main

SMILES = [f"{'C' * n}{end}" for end in "ON" for n in range(1, 11)]
Y = ["alcohol"] * 10 + ["=amine"] * 10


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(
        "smiles,kind\n" + "\n".join(map(",".join, zip(SMILES, Y, strict=True)))
    )
    Path("new.smi").write_text("CC(C)CCO\nCC(C)CCN\n")
    Path("bad.smi").write_text("CC\nC(\n")


def run(line):
    try:
        return main(shlex.split(line))
    except SystemExit as stop:
        return stop.code


def test_matrices_and_neighbours():
    assert run("distances a.csv -o D.npy -p h=3 -p use_edge_labels=true") == 0
    assert_array_equal(np.load("D.npy"), gm.WWLS(3, use_edge_labels=True).distances(SMILES))
    assert run("kernel new.smi --against a.csv -m WLOA --node-label element -o K.npy") == 0
    new, old = (gm.read_graphs(path, node_label="element") for path in ("new.smi", "a.csv"))
    assert_array_equal(np.load("K.npy"), gm.WLOA().kernel(new, old))
    assert run("neighbors new.smi --against a.csv -k 2 -o N.npz") == 0
    with np.load("N.npz") as found:
        expected = gm.NearestGraphs().fit(SMILES).kneighbors(["CC(C)CCO", "CC(C)CCN"], 2)
        assert_array_equal((found["distances"], found["indices"]), expected)


def test_evaluate(capsys):
    assert run("evaluate a.csv --target kind --grid h=1,2 --grid C=10 --repeats 1 --folds 2") == 0
    expected = gm.evaluate(gm.WWLS(), SMILES, Y, {"h": [1, 2], "C": [10]}, 1, folds=2)
    assert capsys.readouterr().out == f"{expected}\n"


def test_a_model_reads_new_graphs_as_it_read_its_own(capsys):
    assert run("train a.csv --target kind --node-label atomic_number -m gin -o m.npz -q") == 0
    assert run("predict m.npz new.smi") == 0
    assert capsys.readouterr().out == "alcohol\n'=amine'\n"
    assert run("predict m.npz new.smi -o y.npy") == run("predict m.npz a.csv --proba -o p.npy") == 0
    assert np.load("y.npy").tolist() == ["alcohol", "=amine"]
    model, graphs = gm.GINClassifier.load("m.npz"), gm.as_graphs(SMILES, "atomic_number")
    assert_allclose(np.load("p.npy"), model.predict_proba(graphs))
    assert_allclose(np.load("p.npy"), model.predict_proba(SMILES))
    model.set_params(epochs=1, random_state=0)
    losses = [
        model.fit(SMILES, Y, validation_data=(held, Y)).history_["validation_loss"]
        for held in (SMILES, graphs)
    ]
    assert_array_equal(*losses)
    assert run("info m.npz") == run("info a.csv --target kind") == run("info") == 0
    printed = capsys.readouterr().out
    for fact in "GINClassifier", "20 graphs", "2 to 11", "'alcohol' (10)", "vector path":
        assert fact in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("distances bad.smi -o old", "bad.smi, line 2"),
        ("neighbors bad.smi -o old", "bad.smi, line 2"),
        ("kernel missing.csv -o old", "No such file"),
        ("kernel a.csv -p depth=2 -o old", "depth"),
        ("kernel a.csv -p h=two -o old", "h must be an integer"),
        ("kernel a.csv -p h -o old", "NAME=VALUE"),
        ("kernel a.csv -o a.csv", "is an input"),
        ("kernel a.csv -o K.csv", "writes a .npy file"),
        ("kernel a.csv --smiles mol -o old", "with --smiles"),
        ("train a.csv -o old", "--target"),
        ("train a.csv --target kind -o nowhere/m.npz", "cannot write"),
        ("predict a.csv a.csv -o old", "cannot load"),
        ("", "required"),
    ],
)
def test_a_failure_is_one_line_and_harms_nothing(line, message, capsys):
    Path("old").write_text("kept")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    assert run(line) in (1, 2)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


def test_the_installed_command():
    command = [Path(sys.executable).with_name("graphmover"), "kernel", "--help"]
    assert "--against" in subprocess.check_output(command, text=True)
