"""Whole files, gzipped or not, within the limits of size and memory."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path
from typing import IO

from .._jobs import require_memory

MAX_FILE_BYTES = 4 << 30
_BYTES_TO_READ_A_BYTE = 24  # Text in several forms, float64 cells and Python objects.
_FIRST_READ = 1 << 20


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{name} holds over {MAX_FILE_BYTES >> 30} GB; split it")
    purpose = f"reading {name}".encode(errors="replace").decode()
    require_memory(size * _BYTES_TO_READ_A_BYTE, purpose)


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() not in (".gz", ".tgz"):
        check_size(str(path), path.stat().st_size)
        return path.read_bytes()
    with path.open("rb") as file:
        return gunzip(str(path), file)


def gunzip(name: str, file: IO[bytes]) -> bytes:
    """Gzip does not state a size that can be trusted, so check as the content grows."""
    parts, size = [], 0
    try:
        with gzip.open(file) as stream:
            while part := stream.read(max(size // 4, _FIRST_READ)):
                parts.append(part)
                check_size(name, size := size + len(part))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{name} is not a whole gzip file: {error}") from None
    return b"".join(parts)


def decode(name: str, content: bytes) -> str:
    """Return text whose lines all end in a line feed."""
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text; save it again as UTF-8") from None
