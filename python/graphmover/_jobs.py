"""Runs Go jobs in the background while Python shows progress and listens for Ctrl-C."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._checks import check_flag, check_integer
from ._extension import call
from ._progress import ProgressBar

_POLL_MILLISECONDS = 50
_COPY_BYTES = 1 << 24  # Between two chances for Ctrl-C.

_numbers = itertools.count(1)
# A second Ctrl-C can skip a job's clean-up. Its arrays then stay here, safe for Go to write to.
_in_use: dict[int, object] = {}


@dataclass(frozen=True)
class Runner:
    """How to run jobs: on how many threads, and whether to show progress."""

    workers: int = 1
    progress: bool = False
    watch: Callable[[int], None] | None = None  # Hears the units done, for a bar over many jobs.

    @classmethod
    def of(cls, n_jobs: int | None, progress: bool) -> Runner:
        return cls(count_workers(n_jobs), check_flag("progress", progress))

    def run(
        self,
        function: str,
        *arguments: object,
        title: str,
        unit: str = "",
        keep: object = None,
        small: bool = False,
        status: Callable[[], str] = str,
    ) -> NDArray[np.uint8]:
        """Run a job to its end, and return its packed result, which may be empty.

        Arrays must be contiguous and of the type that Go expects; a list of them travels
        as a table of ids. ``keep`` holds any that the job reaches by another way.
        ``status`` gives the text that follows the progress bar. A ``small`` job is first tried
        on this thread, and so must bear being started twice.
        """
        arguments, keep = tuple(map(_tabulate, arguments)), (arguments, keep)
        job = next(_numbers)
        _in_use[job] = arguments, keep
        bar = ProgressBar(title, unit, enabled=self.progress)
        try:
            call(function, job, -self.workers if small else self.workers, *map(_for_go, arguments))
            while not call("Wait", job, _POLL_MILLISECONDS):
                bar.update(done := call("Done", job), call("Total", job), status())
                if self.watch:
                    self.watch(done)
            if bar.due:
                bar.update(call("Done", job), call("Total", job), status())
            result = np.empty(call("ResultSize", job), np.uint8)
            for start in range(0, len(result), _COPY_BYTES):
                call("CopyResult", job, id(result), start, start + _COPY_BYTES)
            return result
        finally:
            call("Finish", job)
            del _in_use[job]
            bar.close()


def _tabulate(argument: object) -> object:
    if isinstance(argument, list):
        return np.array([_for_go(array) for array in argument], np.int64)
    return argument


def _for_go(argument: object) -> object:
    if argument is None:
        return 0
    return id(argument) if isinstance(argument, np.ndarray) else argument


def count_workers(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn's threaded code does."""
    cores: int = call("Cores")
    if n_jobs is None:
        cap = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min(cores, int(cap) or cores) if cap.isdecimal() else cores
    n_jobs = check_integer("n_jobs", n_jobs)
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0; use None or -1 for every core")
    return min(n_jobs, cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


def require_memory(size: float, purpose: str, workers: int = 1) -> int:
    """Return how many workers can each have that many bytes.

    If none can, refuse now what the system would kill the process for later.
    """
    return int(call("CheckMemory", workers, float(size), purpose))


def new_matrix(rows: int, cols: int, bytes_a_cell: int = 8) -> NDArray[np.float64]:
    """Allocate a result. More than 8 bytes leave room for copies of it."""
    require_memory(bytes_a_cell * rows * cols, f"a {rows:,} by {cols:,} matrix")
    return np.empty((rows, cols))
