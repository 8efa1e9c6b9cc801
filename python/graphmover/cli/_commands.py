"""What each command does, through the public API."""

from __future__ import annotations

import os
import uuid
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

import graphmover as gm

from .._matrix_file import output_path
from .._optional import require
from ..networks._model import load_header
from ._arguments import CLASSIFIERS, MEASURES

_KINDS = {name.lower(): name for name in MEASURES}
_KINDS |= {name.lower(): f"{name}Classifier" for name in CLASSIFIERS}
_CONVERSION = "node_label", "edge_label", "node_features", "directed"


def distances(a: Namespace) -> None:
    _check_output(a)
    with _cluster(a) as client:
        measure, (X, Y) = _estimator(a), _both(a)
        if client:
            getattr(gm.distributed, a.command)(measure, X, Y, client, a.out, dtype=a.dtype)
        else:
            getattr(measure, a.command)(X, Y, a.out, dtype=a.dtype)


kernel = distances


def neighbors(a: Namespace) -> None:
    with _replacing(a) as file, _cluster(a) as client:
        measure, (X, Y), k = _estimator(a), _both(a), a.n_neighbors
        if client:
            found = gm.distributed.kneighbors(measure, X, Y, client, n_neighbors=k)
        else:
            found = gm.NearestGraphs(measure, k).fit(Y or X).kneighbors(Y and X)
        np.savez(file, distances=np.asarray(found[0]), indices=np.asarray(found[1]))


def evaluate(a: Namespace) -> None:
    estimator, (X, y) = _estimator(a), _labelled(a)
    grid = a.grid and {name: v if isinstance(v, tuple | list) else [v] for name, v in a.grid}
    settings = {"classifier": a.classifier, "folds": a.folds, "random_state": a.seed}
    print(gm.evaluate(estimator, X, y, grid, a.repeats, **settings, **_running(a)))


def train(a: Namespace) -> None:
    _check_output(a)
    model = _estimator(a, random_state=a.seed, **{} if a.epochs is None else {"epochs": a.epochs})
    model.fit(*_labelled(a))._reading = _conversion(a)
    model.save(a.out)


def predict(a: Namespace) -> None:
    model = _load(a.model).set_params(**_running(a))
    method = model.predict_proba if a.proba else model.predict
    if a.out:
        with _replacing(a) as file:
            values = method(_read(a, a.data, model._reading).graphs)
            np.save(file, np.array(values.tolist()), allow_pickle=False)
        return
    values = method(_read(a, a.data, model._reading).graphs).tolist()
    for row in [model.classes_.tolist(), *values] if a.proba else ([value] for value in values):
        print(*map(_cell, row), sep="\t")


def info(a: Namespace) -> None:
    if a.data is None:
        gm.show_config()
    elif a.data.lower().endswith(".npz"):
        model = _load(a.data)
        print(f"{model!r}\nclasses      {model.classes_.tolist()}\nepochs       {model.n_epochs_}")
    else:
        data = _read(a, a.data)
        facts = {name: [getattr(g, f"n_{name}") for g in data] for name in ("nodes", "edges")}
        print(data, *(f"{name:<13}{min(n):,} to {max(n):,}" for name, n in facts.items()), sep="\n")
        print(f"{'labels':<13}{_commonest(label for g in data for label in g.labels or ())}")
        if data.target is not None and data.target.ndim == 1:
            targets = ("missing" if y != y else y for y in data.target.tolist())
            print(f"{'targets':<13}{_commonest(targets)}")


def _commonest(values: Any) -> str:
    counts = Counter(values)
    listed = ", ".join(f"{value!r} ({n:,})" for value, n in counts.most_common(8))
    return f"{listed} and {len(counts) - 8:,} more" if len(counts) > 8 else listed or "none"


def _cell(value: object) -> object:
    """Quote text that would break a line, or that a spreadsheet would take for a formula."""
    if isinstance(value, str) and not (value.isprintable() and value[:1].isalnum()):
        return repr(value) if "'" not in value else "'" + repr(value)
    return f"{value:.6g}" if isinstance(value, float) else value


def _running(a: Namespace) -> dict[str, Any]:
    return {"n_jobs": a.n_jobs, "progress": not a.quiet}


def _estimator(a: Namespace, **parameters: object) -> Any:
    return getattr(gm, _KINDS[a.kind])(**_running(a), **parameters).set_params(**dict(a.param))


def _load(path: str) -> Any:
    try:
        kind = getattr(
            gm, _KINDS[load_header(path)["estimator"].removesuffix("Classifier").lower()]
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        kind = gm.WGDLClassifier  # Which says what is wrong with the file.
    return kind.load(path)


def _conversion(a: Namespace) -> dict[str, Any]:
    given = {name: getattr(a, name) for name in _CONVERSION if getattr(a, name) is not None}
    return {name: v[0] if isinstance(v, list) and len(v) == 1 else v for name, v in given.items()}


def _read(a: Namespace, path: str, defaults: Mapping[str, Any] | None = None) -> gm.Dataset:
    options = {**(defaults or {}), **_conversion(a), "smiles": a.smiles, "progress": not a.quiet}
    return gm.read_graphs(path, getattr(a, "target", None), **options)


def _both(a: Namespace) -> tuple[list[gm.Graph], list[gm.Graph] | None]:
    return _read(a, a.data).graphs, None if a.against is None else _read(a, a.against).graphs


def _labelled(a: Namespace) -> tuple[list[gm.Graph], Any]:
    data = _read(a, a.data)
    if data.target is None:
        raise ValueError(f"{a.data} has no target; name its column or attribute with --target")
    return data.graphs, data.target


@contextmanager
def _cluster(a: Namespace) -> Iterator[Any]:
    if a.scheduler is None:
        yield None
    else:
        with require("distributed").Client(a.scheduler) as client:
            yield client


def _check_output(a: Namespace) -> Path:
    """Refuse now, not after the work, an output that is unwritable or is an input."""
    out = output_path(a.out)
    for source in filter(None, map(vars(a).get, ["data", "against", "model"])):
        if Path(source).expanduser().resolve() == out:
            raise ValueError(f"{a.out} is an input; choose another output")
    suffix = ".npz" if a.command in ("neighbors", "train") else ".npy"
    if Path(a.out).suffix not in ("", suffix):
        raise ValueError(f"{a.command} writes a {suffix} file, which {a.out} would not suggest")
    if not os.access(out.parent, os.W_OK):
        raise ValueError(f"cannot write a file at {a.out}")
    return out


@contextmanager
def _replacing(a: Namespace) -> Iterator[IO[bytes]]:
    out = _check_output(a)
    partial = out.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            if out.exists():
                partial.chmod(out.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
