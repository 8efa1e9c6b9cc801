"""Loads the Go extension. No other module imports it, or keeps any part of it."""

from __future__ import annotations

import importlib.util
import mmap
import os
import shutil
import tempfile
import threading
from importlib.machinery import ExtensionFileLoader, PathFinder
from types import ModuleType
from typing import Any

_NAME = "graphmover._core"
_EXCEPTIONS = {error.__name__: error for error in (ValueError, MemoryError, RuntimeError)}

_module: ModuleType | None = None
_lock = threading.Lock()
_started = False  # Whether this process, or one it was forked from, has a Go runtime.
_inherited = False


def call(function: str, *arguments: object) -> Any:
    """Call an export of the Go package ``pybind``."""
    try:
        return getattr(_module or _load(), "pybind_" + function)(*arguments)
    except RuntimeError as error:
        kind, _, message = str(error).partition(":")
        if kind.startswith("OSError "):
            raise OSError(int(kind.split()[1]), message) from None
        raise _EXCEPTIONS.get(kind, RuntimeError)(message or kind) from None


def _load() -> ModuleType:
    global _module, _started
    with _lock:
        if _module is None:
            _check_address_space()
            _started = True
            module = _load_copy() if _inherited else importlib.import_module(_NAME)
            module.pybind_VectorPath()  # Fails if GRAPHMOVER_SIMD cannot be obeyed.
            _module = module
        return _module


def _check_address_space() -> None:
    """Go reserves over a gigabyte of addresses when it starts, and aborts if it cannot."""
    try:
        mmap.mmap(-1, 1500 << 20, mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise MemoryError("graphmover needs 1.5 GB of address space; raise `ulimit -v`") from None


def _load_copy() -> ModuleType:
    """Start a new Go runtime: a fork has its parent's, but none of that runtime's threads."""
    original = PathFinder.find_spec(_NAME, [os.path.dirname(__file__)])
    assert original is not None
    assert original.origin is not None
    with tempfile.TemporaryDirectory(prefix="graphmover") as folder:
        path = shutil.copy(original.origin, folder)
        loader = ExtensionFileLoader(_NAME, path)
        spec = importlib.util.spec_from_loader(_NAME, loader)
        assert spec is not None
        return importlib.util.module_from_spec(spec)


def _forget() -> None:
    global _module, _lock, _inherited
    _module, _lock, _inherited = None, threading.Lock(), _started


os.register_at_fork(after_in_child=_forget)
