"""Finds the files of a TU dataset in a folder or a zip archive."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from .._extension import call
from ._table import Table

_KEY_FILE = "_graph_indicator.txt"
_BYTES_TO_READ_A_BYTE = 24  # Text in several forms, float64 cells and Python labels.


@dataclass(frozen=True)
class _File:
    path: PurePath
    size: int
    read: Callable[[], bytes]


class TUFiles:
    """The files ``NAME_part.txt`` that lie together, in any letter case."""

    def __init__(self, source: Path, files: list[_File]) -> None:
        self._source = source
        key = _key_file(source, files)
        self.name = key.name[: -len(_KEY_FILE)]
        self._files = {f.path.name.lower(): f for f in files if f.path.parent == key.parent}

    def optional(self, part: str) -> Table | None:
        file = self._files.get(f"{self.name}_{part}.txt".lower())
        if file is None:
            return None
        name = str(self._source / file.path)
        purpose = f"reading {name}".encode(errors="replace").decode()
        call("CheckMemory", float(file.size * _BYTES_TO_READ_A_BYTE), purpose)
        return Table(name, file.read())

    def required(self, part: str) -> Table:
        table = self.optional(part)
        if table is None:
            raise ValueError(f"{self._source} has no {self.name}_{part}.txt")
        return table


@contextmanager
def open_tu(path: Path) -> Iterator[TUFiles]:
    if path.is_dir():
        # Unpacking and PyTorch Geometric both put the files a folder or two further down.
        for pattern in "*", "*/*", "*/*/*":
            found = [file for file in path.glob(pattern) if file.is_file()]
            if any(_is_key_file(file) for file in found):
                break
        yield TUFiles(
            path, [_File(f.relative_to(path), f.stat().st_size, f.read_bytes) for f in found]
        )
        return
    try:
        with zipfile.ZipFile(path) as archive:
            yield TUFiles(path, [_member(archive, info) for info in archive.infolist()])
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ValueError(f"{path} is neither a folder nor a whole zip archive: {error}") from None


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _File:
    if info.flag_bits & 1:
        raise ValueError(f"{archive.filename} is encrypted; unpack it first")
    path = PurePath(info.filename.replace("\\", "/").lstrip("/"))
    return _File(path, info.file_size, lambda: archive.read(info))


def _is_key_file(path: PurePath) -> bool:
    # macOS adds a ._ twin for each file that it archives.
    return path.name.lower().endswith(_KEY_FILE) and not path.name.startswith("._")


def _key_file(source: Path, files: list[_File]) -> PurePath:
    keys = sorted(file.path for file in files if _is_key_file(file.path))
    if not keys:
        raise ValueError(f"{source} is not a TU dataset: it has no file NAME{_KEY_FILE}")
    if len(keys) > 1:
        raise ValueError(f"{source} holds several datasets: {', '.join(map(str, keys))}")
    return keys[0]
