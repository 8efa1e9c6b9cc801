"""Neighbour search, files, Nyström and Dask. Arguments pick some of the parts."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import graphmover as gm

from .harness import duration, header, peak_megabytes, race, ratio, row
from .shapes import molecule_like


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def search() -> None:
    graphs = gm.fetch_tu("NCI1").graphs
    header("5 neighbours of every graph of NCI1, one thread", "h", "search", "matrix", "ratio")
    for h in 2, 3:
        wwls = gm.WWLS(h, n_jobs=1, progress=False)
        ours = race(lambda: gm.NearestGraphs(wwls).fit(graphs).kneighbors())[0]
        matrix = timed(lambda: wwls.distances(graphs))
        row(h, duration(ours), duration(matrix), ratio(matrix, ours))


def million() -> None:
    graphs, queries = molecule_like(1_000_000).graphs, molecule_like(200, seed=1).graphs
    columns = "fit", "index", "peak beyond the graphs", "median query", "95th percentile", "slowest"
    header("5 neighbours among a million graphs, one query at a time", "h", *columns)
    before = peak_megabytes()
    for h in 2, 3:
        model = gm.NearestGraphs(gm.WWLS(h, progress=False))
        fit, peak = timed(lambda: model.fit(graphs)), peak_megabytes() - before
        embedded, lookup = model._indexed
        size = sum(
            a.nbytes for a in [lookup, embedded.embedding, *embedded.batch.arrays] if a is not None
        )
        times = [timed(lambda: model.kneighbors([query])) for query in queries]
        cells = f"{size / 1e9:.1f} GB", f"{peak / 1e3:.1f} GB"
        row(h, duration(fit), *cells, *map(duration, np.percentile(times, [50, 95, 100]).tolist()))
        del model._indexed, embedded, lookup


def file() -> None:
    graphs, wwls = gm.make_motif_graphs(30_000, random_state=0).graphs, gm.WWLS(progress=False)
    before = peak_megabytes()
    with tempfile.TemporaryDirectory(dir=".") as folder:
        on_disk = timed(lambda: wwls.distances(graphs, out=Path(folder, "D.npy")))
        peak, rows = peak_megabytes() - before, np.load(Path(folder, "D.npy"), mmap_mode="r")[::300]
        assert np.array_equal(rows, wwls.distances(graphs[::300], graphs))
    in_memory = 25 * timed(lambda: wwls.distances(graphs[::5]))
    columns = "to a file", "peak beyond the graphs", "in memory, scaled from every fifth graph"
    header("30,000 graphs, 7.2 GB", *columns)
    row(duration(on_disk), f"{peak:.0f} MB", duration(in_memory))


def nystroem() -> None:
    data, wwls = gm.fetch_tu("NCI1"), gm.WWLS(3, progress=False)
    folds, y = StratifiedKFold(5, shuffle=True, random_state=0), np.asarray(data.target)
    header("NCI1 at h=3, 5 folds", "model", "accuracy")
    scores = cross_val_score(SVC(kernel="precomputed", C=10), wwls.kernel(data), y, cv=folds)
    row("SVC(C=10) on the whole kernel", f"{scores.mean():.1%}")
    for n in 256, 1024:
        model = make_pipeline(gm.Nystroem(wwls, n, random_state=0), RidgeClassifier(0.1))
        row(
            f"RidgeClassifier(0.1), {n} landmarks",
            f"{cross_val_score(model, data.graphs, y, cv=folds).mean():.1%}",
        )

    data, test = molecule_like(100_000), molecule_like(2000, seed=1)
    features = gm.Nystroem(gm.WWLS(progress=False), 1024, random_state=0)
    model = make_pipeline(features, RidgeClassifier())
    header("100,000 graphs, 1,024 landmarks", "to a fitted classifier", "test accuracy")
    seconds = timed(lambda: model.fit(data.graphs, data.target))
    row(duration(seconds), f"{model.score(test.graphs, test.target):.1%}")


def cluster() -> None:
    graphs, wwls = gm.fetch_tu("NCI1").graphs, gm.WWLS(3, n_jobs=2, progress=False)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    header("NCI1 at h=3", "job", "time", "the speed of two local threads")
    with (
        tempfile.TemporaryDirectory(dir=".") as folder,
        LocalCluster(n_workers=2, **settings) as workers,
        Client(workers),
    ):
        gm.distributed.distances(wwls, graphs[:600]).compute()  # The workers import graphmover.
        out = os.path.join(folder, "D.npy")
        jobs: dict[str, Callable[[], object]] = {
            "two local threads": lambda: wwls.distances(graphs),
            "the same, to a file": lambda: wwls.distances(graphs, out=out),
            "two workers": lambda: gm.distributed.distances(wwls, graphs).compute(),
            "two workers, to a file": lambda: gm.distributed.distances(wwls, graphs, out=out),
        }
        times = race(*jobs.values())
    for name, seconds in zip(jobs, times, strict=True):
        row(name, duration(seconds), f"{times[0] / seconds:.0%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (file, search, cluster, nystroem, million)}
    for name in sys.argv[1:] or parts:
        parts[name]()
