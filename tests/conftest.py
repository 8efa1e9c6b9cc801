import functools
import os
from pathlib import Path

import pytest

import graphmover as gm


@pytest.fixture(scope="session")
def data_home():
    """The folder of TU archives. CI must have it; elsewhere its tests are skipped."""
    home = os.environ.get("GRAPHMOVER_DATA")
    if not home:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GRAPHMOVER_DATA is not set")
    return Path(home)


@pytest.fixture(scope="session")
def real(data_home):
    """Read a real dataset, never from the network."""
    return functools.cache(lambda name: gm.read_tu(data_home / f"{name}.zip"))
