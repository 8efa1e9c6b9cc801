"""Matrices that stream to a file, and survive whatever stops them."""

import errno
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import MEASURES, chain, clique, random_graphs
from numpy.testing import assert_array_equal

import graphmover as gm
from graphmover._matrix_file import MatrixFile, writing
from graphmover.measures._tiles import Tiling

GRAPHS = random_graphs(0, 280, largest=6, features=1)
GRAPHS += GRAPHS[:120]
OTHERS = random_graphs(1, 150, largest=6, features=1)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "D.npy"


@pytest.fixture
def computed(monkeypatch):
    tiles, compute = [], Tiling.compute
    monkeypatch.setattr(Tiling, "compute", lambda *a: tiles.append(a[2]) or compute(*a))
    return tiles


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_a_file_holds_the_plain_matrix(measure, out):
    for call, Y in (measure.distances, None), (measure.kernel, None), (measure.kernel, OTHERS):
        matrix = call(GRAPHS, Y, out=out)
        assert isinstance(matrix, np.memmap)
        assert_array_equal(matrix, call(GRAPHS, Y))
    assert os.listdir(out.parent) == [out.name]


def test_float32_and_empty_matrices(out):
    expected = gm.WWLS().distances(GRAPHS).astype(np.float32)
    assert_array_equal(gm.WWLS().distances(GRAPHS, dtype="float32"), expected, strict=True)
    gm.WWLS().distances(GRAPHS, out=str(out), dtype=np.float32)
    assert_array_equal(np.load(out), expected, strict=True)
    assert gm.WWLS().kernel([], GRAPHS, out=out).shape == (0, 400)
    assert gm.WWLS().kernel(GRAPHS, [], out=out).shape == (400, 0)


def fail_at_write(monkeypatch, number, error):
    write, calls = MatrixFile.write, iter(range(10**9))

    def failing(*arguments):
        if next(calls) == number:
            raise error
        write(*arguments)

    monkeypatch.setattr(MatrixFile, "write", failing)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")])
@pytest.mark.parametrize("writes", [0, 200, 400, 700])
def test_resuming_redoes_little_and_spares_the_older_result(
    out, monkeypatch, computed, error, writes
):
    whole = gm.WWLS().distances(GRAPHS, out=out.with_name("whole.npy"))
    tiles = len(computed)
    out.write_bytes(b"older")
    out.chmod(0o600)
    fail_at_write(monkeypatch, writes, error)
    with pytest.raises(type(error)):
        gm.WWLS().distances(GRAPHS, out=out)
    assert out.read_bytes() == b"older"
    gm.WWLS().distances(GRAPHS, out=out)
    assert out.read_bytes() == Path(whole.filename).read_bytes()
    assert len(computed) <= 2 * tiles + 2
    assert out.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "other",
    [
        lambda **k: gm.WWLS(h=1).distances(GRAPHS, **k),
        lambda **k: gm.WWLS().kernel(GRAPHS, **k),
        lambda **k: gm.WWLS().distances(GRAPHS[::-1], **k),
        lambda **k: gm.WWLS().distances([chain("C"), *GRAPHS[1:]], **k),
        lambda **k: gm.WWLS().distances(GRAPHS, dtype=np.float32, **k),
    ],
)
def test_work_for_other_data_or_settings_is_not_reused(out, monkeypatch, other):
    fail_at_write(monkeypatch, 600, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        gm.WWLS().distances(GRAPHS, out=out)
    assert_array_equal(other(out=out), other())


def test_a_record_without_its_data_is_not_trusted(out, monkeypatch):
    fail_at_write(monkeypatch, 600, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        gm.WWLS().distances(GRAPHS, out=out)
    out.with_name("D.npy.partial").unlink()
    assert_array_equal(gm.WWLS().distances(GRAPHS, out=out), gm.WWLS().distances(GRAPHS))


KILLED = """
import sys, graphmover as gm
graphs, measure = gm.make_motif_graphs(1500, random_state=0).graphs, gm.WWLS(progress=False)
print(flush=True)
measure.distances(graphs + graphs[:300], out=sys.argv[1])
"""


def test_killing_at_random_points(out):
    graphs, rng = gm.make_motif_graphs(1500, random_state=0).graphs, random.Random(0)
    start = time.monotonic()
    expected = gm.WWLS().distances(graphs + graphs[:300])
    duration, kills = time.monotonic() - start, 0
    while not out.exists():
        with subprocess.Popen([sys.executable, "-c", KILLED, out], stdout=subprocess.PIPE) as job:
            job.stdout.readline()
            time.sleep(rng.uniform(0.1, 0.4) * duration * 1.2**kills)
            job.kill()
        kills += 1
        assert kills < 25
    assert kills > 1
    assert_array_equal(np.load(out), expected)


def test_refusals_come_before_any_work_and_leave_nothing(out, monkeypatch, computed):
    with writing(out, (1, 1), np.dtype(float)), pytest.raises(OSError, match="another job"):
        gm.WWLS().distances(GRAPHS, out=out)
    out.unlink()
    with pytest.raises(ValueError, match="must name a file"):
        gm.WWLS().distances(GRAPHS, out=out.parent)
    with pytest.raises(FileNotFoundError, match=r"nowhere/D\.npy'"):
        gm.WWLS().distances(GRAPHS, out=out.parent / "nowhere" / "D.npy")
    with pytest.raises(TypeError, match="path of a"):
        gm.WWLS().distances(GRAPHS, out=np.zeros((400, 400)))
    with pytest.raises(ValueError, match=r"graph 400: .*h can be at most"):
        gm.WWLS(h=17).distances([*GRAPHS, clique(60)], out=out)
    with pytest.raises(ValueError, match="graph 400 has none"):
        gm.WWLS().distances([*GRAPHS, gm.Graph([(0, 1)])], out=out)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(0, 0, 10**6))
    with pytest.raises(OSError, match="GB is free"):
        gm.WWLS().distances(GRAPHS, out=out)
    assert (computed, os.listdir(out.parent)) == ([], [])
