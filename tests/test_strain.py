import gzip
import sys
import zipfile

import numpy as np
import pytest
from helpers import run_script
from numpy.testing import assert_array_equal

import graphmover as gm

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")


@pytest.mark.parametrize(
    ("name", "rounds"),
    [
        ("fuzz_files", 1500),
        ("fuzz_models", 400),
        ("fuzz_exports", 1500),
        pytest.param("soak_memory", 10_000, marks=linux_only),
        ("soak_threads", 3000),
        ("soak_interrupts", 400),
        ("soak_forks", 15),
    ],
)
def test_strain(name, rounds):
    run_script(f"import strain; strain.main({name!r}, {rounds})")


def frozen(array):
    array = np.array(array)
    array.setflags(write=False)
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "view",
    [
        frozen,
        unaligned,
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(array.dtype.newbyteorder()),
    ],
)
def test_any_layout_of_an_array(view):
    rng = np.random.default_rng(0)
    M, a, edges = rng.random((9, 9)), rng.dirichlet(np.ones(9)), rng.integers(9, size=(12, 2))
    assert_array_equal(gm.ot.emd(view(a), view(a), view(M)).plan, gm.ot.emd(a, a, M).plan)
    assert gm.ot.sinkhorn_many([view(M)], 0.1, a=[view(a)]) == gm.ot.sinkhorn(a, None, M, 0.1).cost
    assert gm.Graph(view(edges), features=view(M)) == gm.Graph(edges, features=M)
    A = (M > 0.7) * 1.0
    assert gm.as_graphs([view(A)], directed=True) == gm.as_graphs([A], directed=True)


@linux_only
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path):
    block = gzip.compress(b"C\n" * 2**23)
    (tmp_path / "bomb.smi.gz").write_bytes(block * 500)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("X_graph_indicator.txt", b"1\n" * 2**26)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5 << 30)
    run_script(f"""
        import os, resource, pytest, scipy.sparse
        os.chdir({str(tmp_path)!r})
        small = gm.make_motif_graphs(9, random_state=0)
        def train(kind, **parameters):
            kind(epochs=1, **parameters).fit(small, small.target)
        train(gm.GINClassifier), gm.Nystroem().fit(["C", "CC"])
        giants = [gm.Graph([], range(k, k + 60_000), features=np.ones(60_000)) for k in (0, 1)]
        many = [chain("C")] * 40_000
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_CPU, (60, resource.RLIM_INFINITY))
        for call in (
            lambda: gm.WWLS(h=101).distances(small),
            lambda: gm.Graph([(0, 10**12)]),
            lambda: gm.Graph(n_nodes=10**6 + 1),
            lambda: gm.as_graphs([scipy.sparse.coo_array((10**9, 10**9))]),
            lambda: gm.read_graphs("huge.csv"),
            lambda: train(gm.GINClassifier, hidden_sizes=[10**6]),
        ):
            with pytest.raises(ValueError):
                call()
        for call in (
            lambda: gm.read_graphs("bomb.smi.gz"),
            lambda: gm.read_graphs("bomb.zip"),
            lambda: gm.make_motif_graphs(10**9),
            lambda: gm.WWLS().distances(giants),
            lambda: gm.FGW().distances(giants),
            lambda: gm.WWL(node_input="features").distances(giants),
            lambda: gm.RandomWalk(use_labels=True).kernel(giants),
            lambda: gm.WWLS().match(*giants),
            lambda: gm.NearestGraphs().fit(giants).kneighbors(n_neighbors=1),
            lambda: gm.NearestGraphs().fit(many).radius_neighbors(),
            lambda: gm.Nystroem(n_components=40_000).fit(many),
            lambda: train(gm.GINClassifier, hidden_sizes=[60_000] * 2),
            lambda: train(gm.WGDLClassifier, keys_per_class=1000, key_size_ratio=400),
            lambda: train(gm.WGDLClassifier, keys_per_class=1000),
            lambda: gm.GCNClassifier(hidden_sizes=[9000, 9]).fit(giants, [0, 1]),
        ):
            with pytest.raises(MemoryError):
                call()
        assert gm.WWLS().distances(small).shape == (9, 9)
    """)


@linux_only
def test_a_copy_that_would_not_fit_is_refused_before_the_work():
    run_script("""
        import resource, pytest
        many, y = [chain("C")] * 9000, [0, 1] * 4500
        gm.evaluate(gm.WWLS(1), many[:40], y[:40], repeats=1, n_jobs=1)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, resource.RLIM_INFINITY))
        with pytest.raises(MemoryError, match="9,000 by 9,000 matrix: that takes 972 MB"):
            gm.WWLS(n_jobs=1).distances(many, dtype=np.float32)
        with pytest.raises(MemoryError, match="a fold's part"):
            gm.evaluate(gm.WWLS(1, n_jobs=1), many[:6000], y[:6000])
        with pytest.raises(MemoryError, match="and its plan"):
            gm.ot.sinkhorn(None, None, np.ones((4400, 4400)), 1)
    """)
