"""Finds the files of a TU dataset in a folder or an archive."""

from __future__ import annotations

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from ._bytes import check_size, gunzip, read_bytes
from ._table import Table

_KEY_FILE = "_graph_indicator.txt"
_TAR = ".tar", ".tar.gz", ".tgz"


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
        self.name = key.name[: len(_plain_name(key)) - len(_KEY_FILE)]
        self._files = {_plain_name(f.path): f for f in files if f.path.parent == key.parent}

    def optional(self, part: str) -> Table | None:
        file = self._files.get(f"{self.name}_{part}.txt".lower())
        if file is None:
            return None
        name = str(self._source / file.path)
        check_size(name, file.size)
        gzipped = file.path.suffix.lower() == ".gz"
        return Table(name, gunzip(name, io.BytesIO(file.read())) if gzipped else file.read())

    def required(self, part: str) -> Table:
        table = self.optional(part)
        if table is None:
            raise ValueError(f"{self._source} has no {self.name}_{part}.txt")
        return table


def is_tu(path: Path) -> bool:
    if path.is_dir():
        return bool(_folder_files(path))
    return path.name.lower().endswith((".zip", *_TAR))


@contextmanager
def open_tu(path: Path) -> Iterator[TUFiles]:
    try:
        if path.is_dir():
            yield TUFiles(path, _folder_files(path))
        elif path.name.lower().endswith(_TAR):
            with tarfile.open(fileobj=io.BytesIO(read_bytes(path)), mode="r:") as tar:
                yield TUFiles(path, [_tar_member(tar, info) for info in tar if info.isfile()])
        else:
            with zipfile.ZipFile(path) as archive:
                yield TUFiles(path, [_member(archive, info) for info in archive.infolist()])
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        EOFError,
        NotImplementedError,
    ) as error:
        raise ValueError(f"{path} is neither a folder nor a whole archive: {error}") from None


def _folder_files(path: Path) -> list[_File]:
    # Unpacking and PyTorch Geometric both put the files a folder or two further down.
    for pattern in "*", "*/*", "*/*/*":
        found = [file for file in path.glob(pattern) if file.is_file()]
        if any(map(_is_key_file, found)):
            return [_File(f.relative_to(path), f.stat().st_size, f.read_bytes) for f in found]
    return []


def _tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> _File:
    stream = archive.extractfile(info)
    assert stream is not None
    return _File(PurePath(info.name.lstrip("/")), info.size, stream.read)


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _File:
    if info.flag_bits & 1:
        raise ValueError(f"{archive.filename} is encrypted; unpack it first")
    path = PurePath(info.filename.replace("\\", "/").lstrip("/"))
    if info.header_offset < 0:  # Which zipfile would report as the system's fault.
        raise zipfile.BadZipFile(f"{info.filename} lies outside it")
    return _File(path, info.file_size, lambda: archive.read(info))


def _plain_name(path: PurePath) -> str:
    return path.name.lower().removesuffix(".gz")


def _is_key_file(path: PurePath) -> bool:
    # macOS adds a ._ twin for each file that it archives.
    return _plain_name(path).endswith(_KEY_FILE) and not path.name.startswith("._")


def _key_file(source: Path, files: list[_File]) -> PurePath:
    keys = sorted(file.path for file in files if _is_key_file(file.path))
    if not keys:
        raise ValueError(f"{source} is not a TU dataset: it has no file NAME{_KEY_FILE}")
    if len(keys) > 1:
        raise ValueError(f"{source} holds several datasets: {', '.join(map(str, keys))}")
    return keys[0]
