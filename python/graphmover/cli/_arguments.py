"""What the command line accepts."""

from __future__ import annotations

import ast
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from importlib.metadata import version
from typing import Any, NoReturn

MEASURES = "WWLS", "WWL", "FGW", "WLSubtree", "WLOA", "ShortestPath", "RandomWalk"
CLASSIFIERS = "WGDL", "GCN", "GIN"

_DATA = "a SMILES table, SDF, GML or GraphML file, a folder of them, or a TU dataset"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def parser() -> ArgumentParser:
    top = _Parser("graphmover", description="Graph distances, kernels and classifiers.")
    top.add_argument("--version", action="version", version=version("graphmover"))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary.capitalize() + ".")

    for name, what in ("distances", "a matrix of distances"), ("kernel", "a kernel matrix"):
        sub = _comparing(command(name, f"write {what}; run it again to resume"))
        sub.add_argument("-o", "--out", required=True, help="the .npy file")
        sub.add_argument("--dtype", choices=["float64", "float32"], default="float64")

    sub = _comparing(command("neighbors", "find each graph's nearest graphs"))
    sub.add_argument("-k", "--n-neighbors", type=int, default=5, metavar="K", help="default: 5")
    sub.add_argument("-o", "--out", required=True, help="a .npz file of distances and indices")

    sub = command("evaluate", "estimate accuracy by nested cross-validation")
    _estimating(_reading(sub, target=True), "--measure", MEASURES + CLASSIFIERS, "--model")
    sub.add_argument("--grid", type=_setting, action="append", metavar="NAME=A,B", help="to search")
    sub.add_argument("--classifier", choices=["svc", "1nn"], default="svc", help="for a measure")
    sub.add_argument("--repeats", type=int, default=10, help="default: 10")
    sub.add_argument("--folds", type=int, default=10, help="default: 10")
    sub.add_argument("--seed", type=int, default=0, help="default: 0")

    sub = command("train", "train a neural classifier")
    _estimating(_reading(sub, target=True), "--model", CLASSIFIERS)
    sub.add_argument("--epochs", type=int, help="short for -p epochs=N")
    sub.add_argument("--seed", type=int, default=0, help="default: 0")
    sub.add_argument("-o", "--out", required=True, help="the model's .npz file")

    sub = command("predict", "classify graphs, reading them as the model's were read")
    sub.add_argument("model", metavar="MODEL", help="a file from train, or from save in Python")
    _running(_reading(sub))
    sub.add_argument("--proba", action="store_true", help="give each class's probability")
    sub.add_argument("-o", "--out", help="a .npy file; by default a line is printed for each graph")

    _reading(command("info", "describe a dataset, a model or the installation"), True, "?")
    return top


def _reading(sub: ArgumentParser, target: bool = False, nargs: Any = None) -> ArgumentParser:
    sub.add_argument("data", metavar="DATA", nargs=nargs, help=_DATA)
    sub.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    group, names = sub.add_argument_group("reading"), {"action": "append", "metavar": "NAME"}
    if target:
        group.add_argument("--target", type=_column, help="the column or attribute of the classes")
    group.add_argument("--smiles", type=_column, help="the column of SMILES, or its place from 0")
    for flag, meaning in [
        ("--node-label", "an attribute, or element, or degree"),
        ("--edge-label", "an attribute"),
        ("--node-features", "a real attribute; repeat it for more"),
    ]:
        group.add_argument(flag, help=meaning, **names)  # type: ignore[arg-type]
    group.add_argument("--directed", action=BooleanOptionalAction, help="by default, as files say")
    return sub


def _running(sub: ArgumentParser) -> None:
    sub.add_argument("-j", "--n-jobs", type=int, metavar="N", help="threads; default: every core")


def _estimating(sub: ArgumentParser, flag: str, kinds: tuple[str, ...], *aliases: str) -> None:
    names = [kind.lower() for kind in kinds]
    sub.add_argument(
        *("-m", flag, *aliases),
        dest="kind",
        type=str.lower,
        choices=names,
        default=names[0],
        help=f"default: {names[0]}",
    )
    sub.add_argument(
        *("-p", "--param"),
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any parameter of the Python class, such as h=3; repeat it for more",
    )
    _running(sub)


def _comparing(sub: ArgumentParser) -> ArgumentParser:
    _estimating(_reading(sub), "--measure", MEASURES)
    sub.add_argument("--against", metavar="DATA", help="the graphs of the columns; default: DATA")
    sub.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    return sub


def _column(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip().replace("-", "_"), _value(value.strip())


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(
            text.capitalize() if text.lower() in ("true", "false", "none") else text
        )
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        return tuple(map(_value, text.split(","))) if "," in text else text
