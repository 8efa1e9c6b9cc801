"""A WGDL epoch and a prediction, against PyTorch on the same cores."""

from __future__ import annotations

import numpy as np
import torch

import graphmover as gm
from graphmover._jobs import count_workers

from .harness import duration, header, race, ratio, row
from .torch_wgdl import TorchWGDL


def measure(name: str, threads: int) -> None:
    data = gm.fetch_tu(name)
    X, y = data.graphs, np.unique(np.asarray(data.target), return_inverse=True)[1]
    torch.set_num_threads(threads)
    ours = gm.WGDLClassifier(epochs=1, random_state=0, n_jobs=threads, progress=False).fit(X, y)
    peer = TorchWGDL(ours)
    samples, classes = [peer.convert(graph) for graph in X], torch.from_numpy(y)

    # Both must be the same model: equal predictions, and an equal loss on one batch.
    # The peer spends nothing on stability, so it may underflow on the odd graph.
    peer_predict = torch.inference_mode()(lambda: peer.predict_proba(samples))
    gaps = np.abs(peer_predict().numpy() - ours.predict_proba(X))
    assert np.quantile(gaps, 0.97) < 1e-3
    few = slice(None, None, len(X) // 25)
    loss = ours.set_params(warm_start=True).fit(X[few], y[few]).history_["loss"][-1]
    np.testing.assert_allclose(peer.loss(samples[few], classes[few]).item(), loss, atol=2e-3)

    epochs = max(2000 // len(X), 1)  # Ours is a whole call of fit, with all its setting up.
    ours.set_params(epochs=epochs)
    totals = race(
        lambda: ours.fit(X, y), lambda: [peer.epoch(samples, classes) for _ in range(epochs)]
    )
    times = [total / epochs for total in totals]
    predictions = race(lambda: ours.predict_proba(X), peer_predict)
    cells = [(duration(a), duration(b), ratio(b, a)) for a, b in (times, predictions)]
    row(name, threads, *cells[0], *cells[1])


if __name__ == "__main__":
    columns = "epoch", "PyTorch", "ratio", "prediction", "PyTorch", "ratio"
    header("WGDL with its defaults", "dataset", "threads", *columns)
    for threads in sorted({1, count_workers(None)}):
        for name in "MUTAG", "PROTEINS", "IMDB-BINARY", "NCI1":
            measure(name, threads)
