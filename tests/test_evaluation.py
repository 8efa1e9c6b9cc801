import pickle

import numpy as np
import pytest
from helpers import chain, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import graphmover as gm
from graphmover import _jobs

DATA = gm.make_motif_graphs(60, random_state=0)
X, Y = DATA.graphs, np.array(["house", "ring", "star"])[DATA.target]
SMALL = {"repeats": 2, "folds": 3, "inner_folds": 2}


def nested_by_scikit_learn(model, grid, graphs):
    search = GridSearchCV(model, grid, cv=StratifiedKFold(2, shuffle=True, random_state=0))
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    return cross_val_score(search, graphs, Y, cv=folds)


def test_equals_nested_pipelines_that_recompute_everything():
    ours = gm.evaluate(gm.WWLS(), X, Y, {"h": [0, 2], "C": [10]}, **SMALL)
    model = make_pipeline(gm.WWLS(), SVC(kernel="precomputed", C=10))
    assert_allclose(ours.scores, nested_by_scikit_learn(model, {"wwls__h": [0, 2]}, X))
    assert (ours.mean, ours.std) == (ours.scores.mean(), ours.scores.std())
    assert ours.chosen == [{"h": 2, "C": 10}] * 6
    assert "0 (chosen 0x), 2 (chosen 6x)" in repr(ours)
    assert "2 x 3 stratified folds, 2 inner folds, seed 0" in repr(ours)


def test_nearest_neighbours_equal_the_classifier_by_either_route():
    model, grid = gm.KNeighborsGraphClassifier(gm.WLOA()), {"measure__h": [0, 2]}
    expected = nested_by_scikit_learn(model, grid, X)
    assert_allclose(
        gm.evaluate(gm.WLOA(), X, Y, {"h": [0, 2]}, classifier="1nn", **SMALL).scores, expected
    )
    assert_allclose(gm.evaluate(model, X, Y, grid, **SMALL).scores, expected)


def test_feature_scales_are_learned_without_the_test_fold():
    rng = np.random.default_rng(0)
    graphs = [gm.Graph(g.edges, g.labels, features=rng.standard_cauchy((g.n_nodes, 2))) for g in X]
    model = make_pipeline(gm.WWLS(feature_weight=1), SVC(kernel="precomputed"))
    ours = gm.evaluate(gm.WWLS(feature_weight=1), graphs, Y, {}, **SMALL)
    assert_allclose(ours.scores, nested_by_scikit_learn(model, {}, graphs))


def test_a_matrix_is_computed_once_for_each_setting_that_changes_it(monkeypatch):
    jobs, run = [], _jobs.Runner.run
    monkeypatch.setattr(
        _jobs.Runner, "run", lambda self, job, *a, **k: jobs.append(job) or run(self, job, *a, **k)
    )
    gm.evaluate(
        gm.WWLS(), X, Y, {"C": [1, 9], "gamma": ["median", 0.1], "h": np.arange(3)}, **SMALL
    )
    assert jobs == ["Embed", "Matrix"] * 3


def test_is_seeded_at_any_number_of_threads_and_for_networks_too():
    one, two = (gm.evaluate(gm.WLSubtree(), X, Y, n_jobs=n, **SMALL).scores for n in (1, 2))
    assert_array_equal(one, two)
    one, two = (gm.evaluate(gm.GINClassifier(epochs=2), X, Y, **SMALL).scores for _ in range(2))
    assert_array_equal(one, two)


def test_a_height_that_the_user_set_is_kept_and_every_setting_is_recorded():
    assert "h" not in gm.evaluate(gm.WWLS(h=0), X, Y, **SMALL).protocol["grid"]
    assert gm.evaluate(gm.WWLS(), X, Y, {"h": [1]}, **SMALL).chosen[0] == {"h": 1, "C": 1}


def test_shuffled_classes_score_as_chance():
    noise = np.random.default_rng(0).permutation(Y)
    assert gm.evaluate(gm.WWLS(), X, noise, **SMALL).mean < 0.45


@pytest.mark.parametrize(
    ("estimator", "keywords", "error", "message"),
    [
        ("WWLS", {}, TypeError, "a measure or a classifier"),
        (gm.WWLS(), {"param_grid": {"h": 2}}, TypeError, "must be a list"),
        (gm.WWLS(), {"param_grid": {"h": []}}, ValueError, "is empty"),
        (gm.WWLS(), {"param_grid": {"depth": [1]}}, ValueError, "depth"),
        (gm.WLOA(), {"param_grid": {"gamma": [1]}}, ValueError, "no effect"),
        (gm.WWLS(), {"param_grid": {"C": [1]}, "classifier": "1nn"}, ValueError, "no effect"),
    ],
)
def test_bad_evaluations(estimator, keywords, error, message):
    with pytest.raises(error, match=message):
        gm.evaluate(estimator, X, Y, **keywords)


def test_all_tied_neighbours_vote():
    graphs, y = [chain("CC")] * 3 + [chain("CO"), chain("NNN")], ["a", "b", "b", "a", "c"]
    model = gm.KNeighborsGraphClassifier().fit(graphs, y)
    assert_allclose(model.predict_proba([chain("CC")]), [[1 / 3, 2 / 3, 0]])
    assert pickle.loads(pickle.dumps(model)).predict(graphs).tolist() == list("bbbac")
    assert_allclose(model.set_params(n_neighbors=4).predict_proba([chain("CC")]), [[0.5, 0.5, 0]])
    with pytest.raises(ValueError, match="only 5 graphs can be neighbours"):
        model.set_params(n_neighbors=6).fit(graphs, y)


def test_the_projection_clips_negative_eigenvalues_and_extends_to_new_graphs():
    graphs, measure = random_graphs(0, 60), gm.FGW(gamma=0.05)
    values, vectors = np.linalg.eigh(measure.kernel(graphs))
    assert values.min() < -1e-3
    projection = gm.PositiveKernel(measure)
    K = projection.fit_transform(graphs)
    assert_allclose(K, vectors * values.clip(0) @ vectors.T, atol=1e-9)
    assert_allclose(projection.transform(graphs), K, atol=1e-9)
    new = random_graphs(1, 9)
    assert_allclose(
        projection.transform(new),
        projection.features(new) @ projection.features(graphs).T,
        atol=1e-8,
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("measure", [gm.WWLS(), gm.WLSubtree(h=2, normalize=True)])
def test_gaussian_processes(measure):
    kernel = gm.GaussianProcessKernel(measure, X[:40])
    assert np.linalg.eigvalsh(kernel(X)).min() > -1e-9
    assert_allclose(kernel(X).diagonal(), kernel.diag(X))
    assert_allclose(kernel(X[50:], X), kernel(X)[50:], atol=1e-12)

    y = np.array([graph.n_edges / graph.n_nodes for graph in X])
    process = GaussianProcessRegressor(
        ConstantKernel() * kernel + WhiteKernel(0.1), normalize_y=True
    )
    process = pickle.loads(pickle.dumps(process.fit(X[:40], y[:40])))
    assert process.score(X[40:], y[40:]) > 0.4
    familiar, strange = process.predict([X[0], chain("SSSS")], return_std=True)[1]
    assert familiar < strange
    assert GaussianProcessClassifier(30 * kernel).fit(X[:40], Y[:40]).score(X[40:], Y[40:]) > 0.7


def test_a_gaussian_process_kernel_can_be_tuned_without_changing_the_original():
    kernel = gm.GaussianProcessKernel(gm.WWLS(h=1), X[:20])
    tuned = clone(kernel).set_params(measure__h=3)
    assert_allclose(tuned(X), gm.GaussianProcessKernel(gm.WWLS(h=3), X[:20])(X))
    assert kernel.measure.h == 1
    assert_allclose(kernel(X), gm.GaussianProcessKernel(gm.WWLS(h=1), X[:20])(X))
