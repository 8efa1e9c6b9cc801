"""The nested loops."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

from .._checks import check_choice, check_flag, check_integer
from .._jobs import count_workers
from .._labelled import Labelled
from .._progress import ProgressBar
from ..measures._measure import Measure
from ._candidates import Classifiers, Grid, Indices, Matrices
from .result import Evaluation


def evaluate(
    estimator: Any,
    X: Iterable[Any],
    y: ArrayLike,
    param_grid: Mapping[str, Iterable[Any]] | None = None,
    repeats: int = 10,
    *,
    classifier: str = "svc",
    folds: int = 10,
    inner_folds: int = 5,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Evaluation:
    """Estimate accuracy by repeated, stratified, nested cross-validation.

    For each test fold, inner folds of the remaining graphs choose from the grid. The choice
    is then trained on all of those, and scored once. Nothing learned sees a test fold.

    Parameters
    ----------
    estimator : measure or classifier
    X, y : graphs and their classes
    param_grid : dict of lists, optional
        Parameters of the estimator and, for a measure with "svc", the SVM's "C". For a
        measure the default is h in 1, 2, 3 (unless you changed it) and C in 0.1, 1, 10, 100.
        For a classifier it is empty. Of settings that tie, the first is chosen.
    repeats, folds, inner_folds : int
    classifier : {"svc", "1nn"}, default="svc"
        What classifies with a measure. The SVM sees a kernel scaled to a mean diagonal of 1.
    random_state : int, default=0
        It seeds the folds, and a classifier that has no seed of its own.
    n_jobs : int, optional
        The test folds to work on at once, with a measure. The estimator's own ``n_jobs``
        decides the threads that compute its values.
    progress : bool, default=True

    Examples
    --------
    >>> import graphmover as gm
    >>> data = gm.make_motif_graphs(60, random_state=0)
    >>> evaluate(gm.WWLS(), data.graphs, data.target, repeats=1).mean > 0.8
    True
    """
    graphs, target = Labelled.of("X", X, y, progress)
    svm = check_choice("classifier", classifier, ["svc", "1nn"]) == "svc"
    progress = check_flag("progress", progress)
    seed = check_integer("random_state", random_state, 0)
    grid = _grid(estimator, param_grid, svm)
    outer = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    splits = list(outer.split(target, target))
    inner = StratifiedKFold(inner_folds, shuffle=True, random_state=seed)

    candidates: Classifiers | Matrices
    if isinstance(estimator, Measure):
        measure = clone(estimator).set_params(progress=progress and estimator.progress)
        candidates = Matrices(measure, graphs, target, grid, svm=svm)
    elif isinstance(estimator, BaseEstimator) and is_classifier(estimator):
        candidates = Classifiers(estimator, graphs, target, seed)
    else:
        raise TypeError(f"estimator must be a measure or a classifier, not {estimator!r}")
    # C changes fastest, so that one kernel serves each run of settings.
    names = sorted(grid, key=lambda name: (name == "C", name == "gamma"))
    settings = [
        dict(zip(names, values, strict=True))
        for values in itertools.product(*map(grid.__getitem__, names))
    ]

    def run_fold(train: Indices, test: Indices) -> tuple[float, dict[str, Any]]:
        predict, correct = candidates.for_fold(train, test), np.zeros(len(settings))
        for fit, held in inner.split(train, target[train]) if len(settings) > 1 else ():
            guesses = predict(train[fit], train[held], settings)
            correct += [np.sum(guess == target[train[held]]) for guess in guesses]
        best = settings[correct.argmax()]
        return float(np.mean(next(predict(train, test, [best])) == target[test])), best

    results, workers = [], candidates.folds_at_once(count_workers(n_jobs))
    with closing(ProgressBar("Evaluating", "fold", enabled=progress)) as bar:
        parallel = Parallel(workers, backend="threading", return_as="generator")
        for result in parallel(delayed(run_fold)(*split) for split in splits):
            results.append(result)
            bar.update(len(results), len(splits))

    suffix = (" + SVC" if svm else " + 1-NN") if isinstance(estimator, Measure) else ""
    protocol = {
        "estimator": " ".join(repr(estimator).split()) + suffix,
        "grid": grid,
        "n_graphs": len(graphs),
        "repeats": repeats,
        "folds": folds,
        "inner_folds": inner_folds,
        "random_state": seed,
    }
    return Evaluation(np.array([score for score, _ in results]), [c for _, c in results], protocol)


def _grid(estimator: Any, given: Mapping[str, Iterable[Any]] | None, svm: bool) -> Grid:
    if given is None:
        if not isinstance(estimator, Measure):
            return {}
        unset = hasattr(estimator, "h") and estimator.h == getattr(type(estimator), "h", None)
        heights: Grid = {"h": [1, 2, 3]} if unset else {}
        return heights | ({"C": [0.1, 1, 10, 100]} if svm else {})
    if not isinstance(given, Mapping):
        raise TypeError(f"param_grid must be a dict of lists, not {type(given).__name__}")
    grid: Grid = {"C": [1]} if svm and isinstance(estimator, Measure) else {}
    for name, values in given.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"param_grid[{name!r}] must be a list, not {values!r}")
        grid[name] = values.tolist() if isinstance(values, np.ndarray) else list(values)
        if not grid[name]:
            raise ValueError(f"param_grid[{name!r}] is empty")
        lacks_gamma = name == "gamma" and not hasattr(estimator, name)
        if isinstance(estimator, Measure) and (lacks_gamma or (name in ("C", "gamma") and not svm)):
            raise ValueError(f"{name} has no effect on this measure and classifier")
    return grid
