"""A real cluster of two processes, on the loopback interface."""

import os
import signal
from collections import Counter

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from helpers import MEASURES, random_graphs
from numpy.testing import assert_array_equal

import graphmover as gm
from graphmover._matrix_file import MatrixFile
from graphmover.cli import main

GRAPHS = random_graphs(0, 260, largest=6, features=1)
GRAPHS += GRAPHS[:20]
OTHERS = random_graphs(1, 140, largest=6, features=1)
MANY = gm.make_motif_graphs(1200, random_state=0).graphs


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_every_measure_gives_its_plain_values(client, measure, tmp_path):
    lazy = gm.distributed.distances(measure, GRAPHS, client=client)
    assert dask.is_dask_collection(lazy)
    assert_array_equal(lazy.compute(), measure.distances(GRAPHS))
    K = gm.distributed.kernel(measure, OTHERS, GRAPHS, client, tmp_path / "K.npy", dtype="f4")
    assert_array_equal(K, measure.kernel(OTHERS, GRAPHS, dtype="f4"))
    search = gm.NearestGraphs(measure).fit(GRAPHS)
    assert_array_equal(
        dask.compute(*gm.distributed.kneighbors(measure, GRAPHS)), search.kneighbors()
    )


def test_queries_and_empty_input(client):
    found = gm.distributed.kneighbors(gm.WWLS(), OTHERS, GRAPHS, n_neighbors=2)
    assert_array_equal(dask.compute(*found), gm.NearestGraphs().fit(GRAPHS).kneighbors(OTHERS, 2))
    assert gm.distributed.kernel(gm.WWLS(), [], GRAPHS).compute().shape == (0, 280)


def test_graphs_travel_once_and_half_is_computed(client, tmp_path):
    def received(dask_worker):
        return [key for entry in dask_worker.transfer_incoming_log for key in entry["keys"]]

    def executed(dask_worker):
        return dask_worker.state.executed_count

    before = sum(client.run(executed).values())
    D = gm.distributed.distances(gm.WWLS(), MANY, out=tmp_path / "D.npy")
    assert_array_equal(D, gm.WWLS().distances(MANY))
    assert sum(client.run(executed).values()) - before <= 1 + 10 * 11 // 2 + 2  # Two may be stolen.
    for keys in client.run(received).values():
        assert all(n == 1 for key, n in Counter(keys).items() if "graphs" in key)


def test_the_command_line(client, tmp_path):
    smiles = ["C" * n + "O" for n in range(1, 9)]
    (tmp_path / "a.smi").write_text("\n".join(smiles))
    common = [str(tmp_path / "a.smi"), "--scheduler", client.scheduler.address, "-o"]
    assert main(["kernel", *common, str(tmp_path / "K.npy")]) == 0
    assert_array_equal(np.load(tmp_path / "K.npy"), gm.WWLS().kernel(smiles))
    assert main(["neighbors", *common, str(tmp_path / "N.npz")]) == 0
    with np.load(tmp_path / "N.npz") as found:
        assert_array_equal(found["indices"], gm.NearestGraphs().fit(smiles).kneighbors()[1])


def test_killing_the_workers_mid_job(client, tmp_path, monkeypatch):
    victims, record, steps = list(client.run(os.getpid).values()), MatrixFile.record, []

    def record_and_kill(file, step):
        record(file, step)
        steps.append(step)
        if len(steps) in (5, 6):
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr(MatrixFile, "record", record_and_kill)
    D = gm.distributed.distances(gm.WWLS(), MANY, out=tmp_path / "D.npy")
    assert not victims
    assert_array_equal(D, gm.WWLS().distances(MANY))
