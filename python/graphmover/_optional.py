"""Libraries that only some calls need."""

from __future__ import annotations

import importlib
from typing import Any

_EXTRAS = {"rdkit": "chem", "networkx": "networkx", "matplotlib": "plot"}
_EXTRAS |= {"dask": "distributed", "distributed": "distributed"}


def require(module: str) -> Any:
    """Import a module, or say which extra brings it."""
    library = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra = _EXTRAS[library]
        raise ImportError(
            f"this needs {library}, which comes with the extra graphmover[{extra}]: "
            f'run `pip install ".[{extra}]"` in a clone ({error})',
            name=library,
        ) from error
