"""How WWLS scales: with threads, with h, and for one query."""

from __future__ import annotations

from functools import partial

import graphmover as gm
from graphmover._jobs import count_workers

from .harness import duration, header, race, row


def main() -> None:
    graphs, cores = gm.fetch_tu("NCI1").graphs, count_workers(None)
    header("NCI1 at h = 3", "what", "result")

    def with_threads(n_jobs: int) -> object:
        return gm.WWLS(h=3, n_jobs=n_jobs, progress=False).distances(graphs[::4])

    one, every = race(partial(with_threads, 1), partial(with_threads, cores))
    row(f"{cores} threads against one, on every fourth graph", f"{one / every:.2f}x")

    fitted = gm.WWLS(h=3, n_jobs=1, progress=False).fit(graphs)
    row("one graph against all, fitted", duration(*race(lambda: fitted.transform(graphs[:1]))))
    for h in 1, 3, 6, 12:
        (time,) = race(partial(gm.WWLS(h=h, gamma=1, progress=False).fit, graphs))
        row(f"packing, hashing and embedding at h = {h}", duration(time))


if __name__ == "__main__":
    main()
