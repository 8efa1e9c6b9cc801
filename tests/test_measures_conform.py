"""What every measure promises."""

import functools
import pickle

import numpy as np
import pytest
from helpers import MEASURES, chain, random_graphs, renumbered, run_script
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR
from sklearn.utils import estimator_checks

import graphmover as gm

TRAIN = random_graphs(0, 14, features=2) + random_graphs(1, 4, features=2, directed=True)
TRAIN += [gm.Graph([]), gm.Graph([], [0, 1], features=np.eye(2)), TRAIN[1]]
TEST = [*random_graphs(2, 5, labels=5, features=2), gm.Graph([]), TRAIN[2]]


@pytest.fixture(params=MEASURES, ids=repr)
def measure(request):
    return clone(request.param)


def reads_features(measure):
    return measure._recipe(TRAIN).scaler is not None


def test_every_route_to_a_kernel_agrees(measure):
    K = measure.fit_transform(TRAIN)
    assert np.isfinite(K).all()
    assert_array_equal(K, K.T)
    assert_array_equal(measure.transform(TRAIN), K)
    assert_array_equal(clone(measure).fit(TRAIN).transform(TRAIN), K)
    assert_array_equal(measure.kernel(TRAIN), K)
    assert_array_equal(measure.transform(TEST), measure.kernel(TEST, TRAIN))
    assert_array_equal(pickle.loads(pickle.dumps(measure)).transform(TEST), measure.transform(TEST))


def test_a_value_depends_on_no_other_query_and_on_no_thread(measure):
    D = measure.distances(TEST, TRAIN)
    assert_array_equal(np.vstack([measure.distances([graph], TRAIN) for graph in TEST]), D)
    assert_array_equal(measure.distances(TEST, TRAIN[::-1]), D[:, ::-1])
    assert_array_equal(measure.set_params(n_jobs=1).distances(TEST, TRAIN), D)
    if not reads_features(measure):  # Their scale is learned from Y.
        assert_array_equal(measure.distances(TRAIN + TEST)[len(TRAIN) :, : len(TRAIN)], D)


def test_node_order_does_not_matter(measure):
    rng = np.random.default_rng(0)
    graphs = [*TRAIN, chain("CCCCCC", edge_labels=[0] * 5, features=np.ones((6, 2)))]
    shuffled = [renumbered(graph, rng) for graph in graphs]
    assert_allclose(measure.kernel(shuffled), measure.kernel(graphs), rtol=1e-12)
    if getattr(measure, "solver", "") != "sinkhorn":
        assert_array_equal(measure.distances(shuffled, graphs).diagonal(), 0)


def test_distances_are_distances(measure):
    D = measure.distances(TRAIN)
    assert (D >= 0).all()
    assert D[-3, -2] > 0 or isinstance(measure, gm.ShortestPath)
    if getattr(measure, "solver", "") != "sinkhorn":
        assert_array_equal(np.diag(D), 0)
        assert D[1, -1] == 0
    if hasattr(measure, "normalize"):
        K = measure.kernel(TRAIN)
        assert_allclose(D**2, np.add.outer(K.diagonal(), K.diagonal()) - 2 * K, atol=1e-9)
        assert np.linalg.eigvalsh(K).min() > -1e-9 * K.max()


def test_no_graphs_and_only_empty_graphs(measure):
    assert measure.distances([], TRAIN).shape == (0, len(TRAIN))
    assert measure.kernel(TRAIN, []).shape == (len(TRAIN), 0)
    assert_array_equal(measure.distances([gm.Graph([])] * 2), 0)
    assert np.isfinite(measure.kernel(TRAIN, [gm.Graph([])])).all()


@pytest.mark.parametrize(
    "regressor", [KernelRidge(0.01, kernel="precomputed"), SVR(kernel="precomputed")]
)
def test_regression(measure, regressor):
    y = [graph.n_edges / 5 for graph in TRAIN]
    model = make_pipeline(gm.PositiveKernel(measure), regressor).fit(TRAIN, y)
    assert model.score(TRAIN, y) > 0.3


def as_graphs(X):
    """Read each numeric row as a small molecule, so that scikit-learn's checks can run."""
    rows = np.asarray(X, float)
    edges = [0] * (rows.shape[1] - 1)
    return [chain((row > 1).tolist(), edge_labels=edges, features=row) for row in rows]


def adapted(estimator):
    def through(method):
        return functools.wraps(method)(lambda self, X, *a, **k: method(self, as_graphs(X), *a, **k))

    base = type(estimator)
    methods = {name: through(getattr(base, name)) for name in ("fit", "transform", "fit_transform")}
    return type(base.__name__, (base,), methods)(**estimator.get_params())


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_mixin_order",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
        "check_dont_overwrite_parameters",
        "check_readonly_memmap_input",
        "check_pipeline_consistency",
        "check_fit_score_takes_y",
        "check_fit_idempotent",
        "check_fit_check_is_fitted",
        "check_transformers_unfitted",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_dict_unchanged",
    ],
)
def test_scikit_learns_checks(measure, check):
    getattr(estimator_checks, check)(type(measure).__name__, adapted(measure))


def test_ctrl_c_stops_every_measure():
    run_script("""
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        graphs = random_graphs(0, 300, largest=60, features=2)
        for measure in MEASURES:
            expected = measure.kernel(graphs[:5])
            try:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                while True:
                    measure.kernel(graphs)
            except KeyboardInterrupt:
                assert (measure.kernel(graphs[:5]) == expected).all()
    """)
