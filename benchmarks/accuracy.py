"""Stratified 10-fold accuracy on the WGDL paper's datasets, with its ablations.

Each fold is saved as it finishes, so an interrupted run goes on where it stopped.
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np
from joblib import Memory, Parallel, delayed
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

import graphmover as gm

from .harness import header, row

FOLDS = 10
DATASETS = ["MUTAG", "PTC_MR", "IMDB-BINARY", "IMDB-MULTI", "PROTEINS", "NCI1"]
ABLATED = ["IMDB-BINARY", "PROTEINS"]

# Each model, and the paper's figure for each dataset that it is run on.
MODELS: dict[str, tuple[Any, dict[str, float | None]]] = {
    "WGDL": (
        gm.WGDLClassifier(),
        dict(zip(DATASETS, [94.7, 70.9, 79.7, 53.5, 77.3, 80.3], strict=True)),
    ),
    "GCN": (gm.GCNClassifier(), dict.fromkeys(DATASETS) | {"IMDB-BINARY": 77.3, "PROTEINS": 75.9}),
    "GIN": (gm.GINClassifier(), dict.fromkeys(DATASETS)),
    "WGDL, no WD loss": (gm.WGDLClassifier(beta=0), dict(zip(ABLATED, [78.7, 76.4], strict=True))),
    "WGDL, no OT": (
        gm.WGDLClassifier(lam=0, sinkhorn_iterations=1),  # The plan is uniform from the start.
        dict(zip(ABLATED, [77.4, 73.5], strict=True)),
    ),
    "WGDL, the paper's recipe": (gm.WGDLClassifier(**gm.WGDLClassifier.PAPER), {"MUTAG": 94.7}),
}


def learning_curve(
    kind: str, parameters: dict[str, Any], name: str, fold: int
) -> NDArray[np.float64]:
    """Return the test accuracy after each epoch. Watching it does not steer the training."""
    data = gm.fetch_tu(name)
    X, y = np.array(data.graphs), np.asarray(data.target)
    train, test = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y))[fold]
    model = getattr(gm, kind)(**parameters | {"random_state": fold, "n_jobs": 1, "progress": False})
    try:
        model.fit(X[train], y[train], validation_data=(X[test], y[test]))
    except ValueError as error:  # The paper's recipe can diverge; the table then says so.
        if "diverged" not in str(error):
            raise
    return np.asarray(model.history_["validation_accuracy"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--results", default="build/accuracy", help="delete it to start afresh")
    parser.add_argument("--folds", type=int, default=FOLDS, help="run only the first of the ten")
    arguments = parser.parse_args()
    saved_curve = Memory(arguments.results, verbose=0).cache(learning_curve)

    columns = "last epoch", "best test epoch (optimistic)", "paper"
    header("Accuracy in percent, with the deviation over folds", "dataset", "model", *columns)
    for name in arguments.datasets:
        for title, (model, published) in MODELS.items():
            if name in published:
                job = type(model).__name__, model.get_params(), name
                folds = Parallel(-1)(
                    delayed(saved_curve)(*job, fold) for fold in range(arguments.folds)
                )
                last, best = 100 * np.array([(curve[-1], curve.max()) for curve in folds]).T
                diverged = sum(len(curve) < model.epochs for curve in folds)
                note = f" ({diverged} of {len(folds)} diverged)" if diverged else ""
                honest = f"{last.mean():.1f} ± {last.std():.1f}{note}"
                row(name, title, honest, f"{best.mean():.1f}", published[name] or "")


if __name__ == "__main__":
    main()
