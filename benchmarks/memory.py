"""The peak memory of whole jobs on NCI1, each in a process of its own."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import graphmover as gm

from .harness import header, peak_megabytes, row


def peak_of(job: str) -> tuple[float, float]:
    data, _ = gm.fetch_tu("NCI1"), gm.WWLS  # Importing scikit-learn is most of this.
    before = peak_megabytes()
    if job == "WWLS":
        gm.WWLS(h=3, progress=False).distances(data.graphs)
    else:
        gm.WGDLClassifier(epochs=10, progress=False).fit(data.graphs, np.asarray(data.target))
    return before, peak_megabytes()


if __name__ == "__main__":
    header("Peak memory on NCI1, where a matrix of distances is 135 MB", "job", "before", "peak")
    for job in "WWLS", "WGDL":
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            row(job, *(f"{size:.0f} MB" for size in process.submit(peak_of, job).result()))
