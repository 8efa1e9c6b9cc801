"""A .npy file that is written in steps, survives a crash, and gets its name only when whole.

``NAME.partial`` is the matrix so far. ``NAME.progress`` is the lock, and holds a line with its
format, the job's fingerprint and a byte for each step, set once the step's data is on the disk.
"""

from __future__ import annotations

import errno
import fcntl
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PathLike = str | os.PathLike[str]

_FORMAT = b"graphmover progress 1\n"


class MatrixFile:
    """Made by `writing`."""

    def __init__(self, data: int, progress: int, shape: tuple[int, int], dtype: np.dtype[Any]):
        self._data, self._progress, self._width, self._dtype = data, progress, shape[1], dtype
        header = io.BytesIO()
        description = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(header, description)  # type: ignore[no-untyped-call,unused-ignore]
        self._header, self._first_step = header.getvalue(), 0
        self.size = len(self._header) + shape[0] * shape[1] * dtype.itemsize

    def resume(self, fingerprint: bytes, steps: int) -> list[bool]:
        """Return which steps are done. Work left by any other job is discarded."""
        start = _FORMAT + fingerprint
        self._first_step, record = len(start), os.pread(self._progress, len(start) + steps + 1, 0)
        same_job = record.startswith(start) and len(record) == len(start) + steps
        if same_job and os.fstat(self._data).st_size == self.size:
            return [flag == 1 for flag in record[len(start) :]]
        for file in self._progress, self._data:  # In this order no record outlives its data.
            os.ftruncate(file, 0)
            os.fsync(file)
        _write_all(self._data, self._header, 0)
        os.ftruncate(self._data, self.size)
        os.fsync(self._data)
        _write_all(self._progress, start + bytes(steps), 0)
        return [False] * steps

    def write(self, row: int, col: int, values: NDArray[Any]) -> None:
        _write_all(self._data, values.data.cast("B"), self._offset(row, col))

    def read(self, row: int) -> NDArray[Any]:
        size = self._width * self._dtype.itemsize
        return np.frombuffer(os.pread(self._data, size, self._offset(row, 0)), self._dtype)

    def record(self, step: int) -> None:
        os.fsync(self._data)
        _write_all(self._progress, b"\1", self._first_step + step)

    def _offset(self, row: int, col: int) -> int:
        return len(self._header) + (row * self._width + col) * self._dtype.itemsize


def _write_all(file: int, content: bytes | memoryview, offset: int) -> None:
    while content:
        written = os.pwrite(file, content, offset)
        content, offset = content[written:], offset + written


def output_path(out: PathLike) -> Path:
    if not isinstance(out, str | os.PathLike):
        raise TypeError(f"out must be the path of a file, not {type(out).__name__}")
    path = Path(out).expanduser().resolve()
    if os.fspath(out).endswith(os.sep) or (path.exists() and not path.is_file()):
        raise ValueError(f"the output must name a file, but {out} does not")
    return path


@contextmanager
def writing(path: Path, shape: tuple[int, int], dtype: np.dtype[Any]) -> Iterator[MatrixFile]:
    """Replace a file if the block ends well, and otherwise keep the work for the next try."""
    partial, progress = Path(f"{path}.partial"), Path(f"{path}.progress")
    with ExitStack() as stack:
        record = stack.enter_context(_locked(progress, path))
        # A private file stays private, even while its successor is written.
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666
        data = os.open(partial, os.O_RDWR | os.O_CREAT, mode | 0o600)
        stack.callback(os.close, data)
        try:
            file = MatrixFile(data, record, shape, dtype)
            _check_space(path, file.size - 512 * os.fstat(data).st_blocks)
            yield file
        except BaseException:
            if not os.fstat(record).st_size:  # There is nothing to resume.
                partial.unlink()
                progress.unlink()
            raise
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
        progress.unlink()


@contextmanager
def _locked(lock: Path, path: Path) -> Iterator[int]:
    """The system drops the lock when the process dies, so none is ever stale."""
    try:
        file = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = os.path.samestat(os.fstat(file), lock.stat())  # Its holder may have just ended.
        except (BlockingIOError, FileNotFoundError):
            held = False
        if not held:
            raise BlockingIOError(errno.EAGAIN, f"another job is writing {path}")
        yield file
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)  # Closing is not enough if the process has forked.
        os.close(file)


def _check_space(path: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(path.parent).free):
        raise OSError(
            errno.ENOSPC, f"{path} needs {needed / 1e9:,.2f} GB, and {free / 1e9:,.2f} GB is free"
        )
