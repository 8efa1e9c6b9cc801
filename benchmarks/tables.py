"""Tables 1 to 4 of the WWLS paper, by nested cross-validation.

Each cell is saved as it finishes, so an interrupted run goes on where it stopped.
"""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np
from joblib import Memory, Parallel, delayed

import graphmover as gm

from .harness import header, row

DATASETS = ["MUTAG", "PTC_FM", "PTC_MR", "BZR", "PROTEINS", "ENZYMES", "IMDB-BINARY", "IMDB-MULTI"]

# The paper's figures, in the order of DATASETS.
PAPER = {
    "svc": {
        "WWLS": [88.8, 65.1, 67.4, 88.5, 74.6, 59.4, 74.6, 51.3],
        "WWL": [85.9, 66.6, 65.3, 88.4, 74.1, 57.4, 72.8, 50.6],
        "WLOA": [82.7, 64.9, 63.5, 88.0, 73.8, 60.2, 72.9, 50.3],
        "WLSubtree": [79.3, 62.8, 62.2, 88.6, 74.3, 53.2, 72.8, 50.4],
        "ShortestPath": [83.2, 63.4, 59.3, 86.5, 76.0, 41.3, 57.9, 39.3],
        "RandomWalk": [74.7, 65.0, 56.4, 78.8, 66.6, 28.7, 70.9, 47.2],
        "FGW": [79.2, 64.8, 56.6, 78.8, 59.6, 16.7, 50.0, 33.3],
        "GINClassifier": [88.6, 66.7, 64.8, 87.8, 73.7, 47.0, 74.9, 51.3],
    },
    "1nn": {
        "WWLS": [88.0, 61.2, 65.1, 87.2, 66.5, 64.1, 68.4, 41.7],
        "WWL": [86.9, 60.4, 63.0, 85.3, 65.3, 62.0, 68.0, 41.5],
        "FGW": [75.5, 57.6, 56.6, 78.6, 63.3, 29.0, 69.6, 41.7],
    },
}


def settings(method: str, name: str, classifier: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the fixed parameters and the grid."""
    social = name.startswith("IMDB")
    if method == "GINClassifier":
        return {"node_input": "degrees" if social else "labels"}, {}
    grid: dict[str, Any] = {"C": [1, 10, 100]} if classifier == "svc" else {}
    if method.startswith("W"):
        grid["h"] = [1, 2] if social else [1, 2, 3]
    fixed: dict[str, Any] = (
        {"normalize": True} if method in ("WLSubtree", "WLOA", "ShortestPath") else {}
    )
    if method == "RandomWalk":
        fixed = {"decay": 1e-4 if social else 0.01, "use_labels": not social, "normalize": True}
    return fixed, grid


def cell(
    method: str,
    fixed: dict[str, Any],
    grid: dict[str, Any],
    name: str,
    classifier: str,
    repeats: int,
) -> str:
    data, estimator = gm.fetch_tu(name), getattr(gm, method)(**fixed, n_jobs=1, progress=False)
    X, y = data.graphs, np.asarray(data.target)
    result = gm.evaluate(
        estimator, X, y, grid, repeats, classifier=classifier, n_jobs=1, progress=False
    )
    return f"{100 * result.mean:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, help="by default 3 under 500 graphs, and else 1")
    parser.add_argument("--results", default="build/tables", help="delete it to start afresh")
    arguments = parser.parse_args()
    saved_cell = Memory(arguments.results, verbose=0).cache(cell)
    repeats = [arguments.repeats or (3 if len(gm.fetch_tu(name)) < 500 else 1) for name in DATASETS]

    for classifier, methods in PAPER.items():
        header(f"Accuracy in percent with {classifier}: ours (the paper's)", "method", *DATASETS)
        jobs = (
            delayed(saved_cell)(method, *settings(method, name, classifier), name, classifier, n)
            for method in methods
            for name, n in zip(DATASETS, repeats, strict=True)
        )
        cells = Parallel(-1, return_as="generator", batch_size=1)(jobs)
        for method, published in methods.items():
            row(method, *(f"{next(cells)} ({figure})" for figure in published))

    accuracy = saved_cell("WWLS", {"feature_weight": 2}, {"C": [1, 10, 100]}, "ENZYMES", "svc", 1)
    print(f"\nENZYMES with WWLS(h=2, feature_weight=2): {accuracy}")


if __name__ == "__main__":
    main()
