"""The peak memory of whole jobs on NCI1, each in a process of its own."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import graphmover as gm

from .harness import header, peak_megabytes, row


def peak_of(job: str) -> float:
    data = gm.fetch_tu("NCI1")
    if job == "WWLS":
        gm.WWLS(h=3, progress=False).distances(data.graphs)
    else:
        gm.WGDLClassifier(epochs=10, progress=False).fit(data.graphs, np.asarray(data.target))
    return peak_megabytes()


if __name__ == "__main__":
    header("Peak memory on NCI1, where a matrix of distances is 135 MB", "job", "process")
    for job in "WWLS", "WGDL":
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            row(job, f"{process.submit(peak_of, job).result():.0f} MB")
