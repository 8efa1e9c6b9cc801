"""Every public call on tiny, usual and larger inputs, and on odd shapes, beside its fastest peer.

A cell is our time, and in brackets the peer's over ours. Arguments pick calls by name.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from .calls import CALLS, SHAPELESS, Graphs, Prepare
from .harness import duration, header, race, ratio, row
from .shapes import molecule_like, odd_shapes

PEER_SECONDS = 1.5


@contextlib.contextmanager
def deadline(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def cell(ours: Prepare, theirs: Prepare, graphs: Graphs) -> tuple[float, str]:
    """A peer that outlasts us twentyfold and takes seconds is stopped."""
    run = ours(graphs)
    (time,) = race(run, patience=0.5)
    peer, allowed = theirs(graphs), max(PEER_SECONDS, min(25 * time, 30))
    try:
        with deadline(allowed):
            again, other = race(run, peer, patience=0.5)
    except TimeoutError:
        return time, f"{duration(time)} (over {ratio(allowed - 2 * time, time)})"
    time = min(time, again)
    return time, f"{duration(time)} ({ratio(other * getattr(peer, 'factor', 1), time)})"


def extra_megabytes(name: str, n: int) -> float:
    """Run in a fresh fork, on Linux: how far one call raises the peak."""

    def status(field: str) -> float:
        return int(Path("/proc/self/status").read_text().split(field + ":")[1].split()[0]) / 1e3

    ours = (CALLS | SHAPELESS)[name][2]
    ours(molecule_like(4).graphs)()
    run = ours(molecule_like(n).graphs)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    run()
    return status("VmHWM") - before


def sizes(calls: dict[str, Any]) -> None:
    columns = (
        "4 graphs",
        "usual size",
        "at that size",
        "ten times that",
        "growth in time",
        "memory added",
    )
    header("Sizes, one thread", "call", "peer", *columns)
    for name, (usual, peer, ours, theirs) in calls.items():
        tiny = cell(ours, theirs, molecule_like(4).graphs)[1]
        if not usual:
            row(name, peer, tiny, *[""] * 5)
            continue
        (time, text), (longer, large) = (
            cell(ours, theirs, molecule_like(n).graphs) for n in (usual, 10 * usual)
        )
        memory = []
        for n in (
            (usual, 10 * usual) if sys.platform == "linux" and "graphmover" not in name else ()
        ):
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
                memory.append(f"{child.submit(extra_megabytes, name, n).result():.0f} MB")
        row(
            name,
            peer,
            tiny,
            f"{usual:,} graphs",
            text,
            large,
            f"{longer / time:.0f}x",
            ", ".join(memory),
        )


def shapes(calls: dict[str, Any]) -> None:
    sets = odd_shapes()
    header("Twelve graphs of each shape, one thread", "call", *sets)
    for name, (_, _, ours, theirs) in calls.items():
        row(name, *(cell(ours, theirs, graphs)[1] for graphs in sets.values()))


def picked(calls: dict[str, Any]) -> dict[str, Any]:
    return {name: call for name, call in calls.items() if name in (sys.argv[1:] or calls)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        sizes(picked(CALLS | SHAPELESS))
        shapes(picked(CALLS))
