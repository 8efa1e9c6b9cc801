"""What a bug report or a benchmark needs to know about the installation."""

from __future__ import annotations

import platform
from importlib.metadata import version

from ._extension import call
from ._jobs import count_workers


def show_config() -> None:
    """Print the versions, the vector path and the number of threads in use."""
    facts = {
        "graphmover": version("graphmover"),
        "vector path": f"{call('VectorPath')} (this CPU has: {call('VectorPaths')})",
        "threads": count_workers(None),
        "Go": call("GoVersion").removeprefix("go"),
        "Python": platform.python_version(),
        **{package: version(package) for package in ("numpy", "scipy", "scikit-learn")},
        "platform": platform.platform(),
    }
    for name, fact in facts.items():
        print(f"{name:<13}{fact}")
