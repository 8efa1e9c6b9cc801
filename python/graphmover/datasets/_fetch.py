"""Downloads TU datasets into a cache."""

from __future__ import annotations

import http.client
import os
import re
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import closing
from pathlib import Path

from .._checks import check_flag
from .._progress import ProgressBar
from ._tu import read_tu
from .dataset import Dataset

TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"
_TIMEOUT_SECONDS = 60


def fetch_tu(
    name: str,
    *,
    data_home: str | os.PathLike[str] | None = None,
    base_url: str = TU_URL,
    progress: bool = True,
) -> Dataset:
    """Read a dataset of the TUDataset collection, downloading it the first time.

    Parameters
    ----------
    name : str
        As the collection spells it, such as "MUTAG" or "IMDB-BINARY".
    data_home : path, optional
        The cache, which holds ``NAME.zip`` or a folder ``NAME``. By default it is
        ``$GRAPHMOVER_DATA``, or else ``graphmover`` in the user's cache folder.
    base_url : str, optional
        A mirror that serves ``NAME.zip``.
    progress : bool, default=True
        Whether a download that lasts over a second shows a progress bar.

    Raises
    ------
    ValueError
        If there is no such dataset.
    OSError
        If the download fails. The cache is then as it was.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name, re.ASCII):
        raise ValueError(f"{name!r} is not the name of a dataset; use read_tu for a path")
    home = Path(data_home).expanduser() if data_home else cache_folder()
    archive = home / f"{name}.zip"
    for cached in archive, home / name:
        if cached.exists():
            return read_tu(cached)

    home.mkdir(parents=True, exist_ok=True)
    url, partial = f"{base_url.rstrip('/')}/{name}.zip", home / f".{name}.{uuid.uuid4().hex}.part"
    try:
        _download(url, partial, check_flag("progress", progress))
        try:
            dataset = read_tu(partial)
        except ValueError as error:
            raise OSError(f"{url} did not send a TU dataset: {error}") from None
        partial.replace(archive)  # Only what has been read whole gets the name.
    finally:
        partial.unlink(missing_ok=True)
    return dataset


def cache_folder() -> Path:
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    own = Path(os.environ.get("XDG_CACHE_HOME") or default, "graphmover")
    return Path(os.environ.get("GRAPHMOVER_DATA") or own).expanduser()


def _download(url: str, path: Path, progress: bool) -> None:
    try:
        with (
            urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            path.open("xb") as file,
            closing(ProgressBar(url.rpartition("/")[2], "B", enabled=progress)) as bar,
        ):
            size = int(response.headers.get("Content-Length", 0))
            while chunk := response.read1(1 << 16):
                file.write(chunk)
                bar.update(file.tell(), size)
            if file.tell() < size:
                raise OSError(f"the connection closed after {file.tell():,} of {size:,} bytes")
            file.flush()
            os.fsync(file.fileno())
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()
            if error.code == 404:
                raise ValueError(f"there is no dataset at {url}; letter case matters") from None
        raise OSError(
            f"could not download {url}: {error}. To work offline, put the archive in {path.parent}"
        ) from error
