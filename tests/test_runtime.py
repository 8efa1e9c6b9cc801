"""The Go core as a guest in Python: progress, signals, threads, forks, faults and memory."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import random_graphs, run_script
from numpy.testing import assert_array_equal

import graphmover as gm
from graphmover import _extension, _jobs, _progress


def test_every_go_export_is_bound():
    # gopy skips what it cannot bind, and still succeeds.
    sources = "".join(p.read_text() for p in (Path(__file__).parents[1] / "pybind").glob("*.go"))
    exports = {f"pybind_{name}" for name in re.findall(r"(?m)^func ([A-Z]\w*)", sources)}
    assert {name for name in dir(_extension._load()) if name.startswith("pybind_")} == exports


def test_only_long_work_shows_progress(monkeypatch, capsys):
    graphs = gm.make_motif_graphs(20, random_state=0)
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 1e9)
    gm.WWLS().distances(graphs)
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)
    gm.WWLS(progress=False).distances(graphs)
    assert capsys.readouterr().err == ""
    gm.WWLS().distances(graphs)
    assert re.search(r"WWLS: 100%.*210/210", capsys.readouterr().err)


def test_ctrl_c_from_another_python_thread_stops_the_job():
    # The thread gets to send its signal only if Python runs while Go does.
    run_script("""
        import os, signal, threading
        from graphmover import _jobs
        signal.signal(signal.SIGINT, signal.default_int_handler)
        rng = np.random.default_rng(0)
        large, costs = [random_graph(rng, 1500) for _ in range(4)], rng.random((1500, 1500))
        many = gm.make_motif_graphs(5000, random_state=0)
        expected = gm.WWLS().distances(many.graphs[:50])
        def forever(job):
            while True:
                job()
        for job in (
            lambda: gm.WWLS(h=3).distances(many),
            lambda: gm.WWLS(h=6).fit(large),
            lambda: gm.ot.emd(None, None, costs),
            lambda: gm.ot.emd_many([costs] * 100_000),
        ):
            for delay in 0.001, 0.02, 0.1:
                try:
                    threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT]).start()
                    forever(job)
                except KeyboardInterrupt:
                    pass
        assert (gm.WWLS().distances(many.graphs[:50]) == expected).all()
    """)


def test_python_threads_share_an_estimator():
    graphs = random_graphs(0, 80)
    fitted = gm.WWLS().fit(graphs)
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(lambda graph: fitted.transform([graph])[0], graphs))
    assert_array_equal(rows, fitted.transform(graphs))


def test_forks_work_after_a_first_call():
    run_script("""
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        graphs = random_graphs(0, 60)
        fitted = gm.WWLS().fit(graphs)
        def score(depth):
            own = fitted.transform(graphs).sum()
            if depth == 0:
                return [own]
            with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as children:
                return [own, *sum(children.map(score, [depth - 1] * 3), [])]
        scores = score(2)
        assert len(scores) == 13 and len(set(scores)) == 1
    """)


def test_a_panic_is_an_exception():
    corrupt = np.full(64, 255, np.uint8)
    with pytest.raises(RuntimeError, match="internal error in graphmover"):
        _jobs.Runner().run("Matrix", "{}", corrupt, corrupt, np.empty((1, 1)), title="")
    with pytest.raises(RuntimeError, match="internal error in graphmover"):
        _extension.call("Wait", -1, 0)
    assert not _jobs._in_use


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced RLIMIT_AS")
def test_a_pair_too_large_for_memory_is_refused():
    run_script("""
        import resource, pytest
        giants = [gm.Graph([], range(k, k + 60_000)) for k in (0, 1)]
        def allow(headroom):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + headroom, resource.RLIM_INFINITY))
        allow(2**29)
        with pytest.raises(MemoryError, match="address space"):
            gm.WWLS().distances([chain("C")])
        allow(2**32)
        gm.WWLS().distances([chain("C")])
        allow(2**30)
        with pytest.raises(MemoryError, match="comparing the two largest graphs"):
            gm.WWLS().distances(giants)
        with pytest.raises(MemoryError, match="arranging the graphs"):
            gm.WWLS().distances([gm.Graph(n_nodes=1_000_000)] * 400)
        with pytest.raises(MemoryError, match="20,000 by 20,000 matrix"):
            gm.WWLS().distances([chain("C")] * 20_000)
    """)


@pytest.mark.parametrize(
    ("n_jobs", "cap", "expected"),
    [(None, "", 8), (None, "3", 3), (None, "2,1", 2), (5, "1", 5), (-1, "1", 8), (-2, "", 7)],
)
def test_thread_counts(monkeypatch, n_jobs, cap, expected):
    monkeypatch.setattr(_jobs, "call", {"Cores": 8}.get)
    monkeypatch.setenv("OMP_NUM_THREADS", cap)
    assert _jobs.count_workers(n_jobs) == expected


def test_show_config_reports_the_vector_path_or_a_wrong_one():
    assert (
        "vector path  portable" in run_script("gm.show_config()", GRAPHMOVER_SIMD="portable").stdout
    )
    script = """
        import pytest
        for _ in range(2):
            with pytest.raises(ValueError, match='GRAPHMOVER_SIMD is "sse9"'):
                gm.ot.emd(None, None, [[1]])
    """
    run_script(script, GRAPHMOVER_SIMD="sse9")
