import pickle

import numpy as np
import pytest
from helpers import chain, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import graphmover as gm
from graphmover import _jobs

MOTIFS = gm.make_motif_graphs(120, random_state=0)


def pipeline(**parameters):
    return make_pipeline(gm.WWLS(**parameters), SVC(kernel="precomputed", C=10))


def test_the_kernel_uses_the_median_positive_distance():
    graphs = random_graphs(0, 40) * 2
    measure = gm.WWLS()
    D = measure.distances(graphs)
    K = measure.fit_transform(graphs)
    assert measure.gamma_ == 1 / np.median(D[D > 0])
    assert_allclose(K, np.exp(-measure.gamma_ * D), rtol=1e-15)
    assert_allclose(gm.WWLS(gamma=0.3).kernel(graphs), np.exp(-0.3 * D), rtol=1e-15)


@pytest.mark.parametrize("count", [1, 30, 500])
def test_every_route_to_a_kernel_agrees(count):
    train, test = random_graphs(1, count), random_graphs(2, 9, labels=5)
    fitted = gm.WWLS().fit(train)
    assert_array_equal(fitted.transform(train), gm.WWLS().fit_transform(train))
    assert_array_equal(fitted.transform(train), gm.WWLS().kernel(train))
    assert_array_equal(fitted.transform(test), gm.WWLS().kernel(test, train))
    assert_array_equal(fitted.transform(test)[:1], fitted.transform(test[:1]))
    assert gm.WWLS().fit(train[::-1]).gamma_ == fitted.gamma_


def test_identical_graphs_give_a_kernel_of_ones():
    assert_array_equal(gm.WWLS().fit_transform([chain("CC")] * 3), np.ones((3, 3)))


def test_transform_embeds_only_the_queries(monkeypatch):
    fitted, embedded = gm.WWLS().fit(MOTIFS.graphs), []
    run = _jobs.Runner.run

    def spy(self, function, *arguments, **keywords):
        if function == "Embed":
            embedded.append(len(arguments[1][0]))
        return run(self, function, *arguments, **keywords)

    monkeypatch.setattr(_jobs.Runner, "run", spy)
    assert fitted.transform([chain("CS")]).shape == (1, 120)
    assert embedded == [1]


def test_a_fit_outlives_changed_parameters_other_calls_and_failures():
    fitted = gm.WWLS().fit(MOTIFS.graphs)
    before = fitted.transform(MOTIFS.graphs[:3])
    fitted.set_params(h=5, gamma=2.0).kernel(random_graphs(3, 5))
    with pytest.raises(TypeError):
        fitted.fit([3])
    assert_array_equal(fitted.transform(MOTIFS.graphs[:3]), before)
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(MOTIFS.graphs[:3]), before)


def test_cross_validation_in_other_processes():
    serial = cross_val_score(pipeline(), MOTIFS.graphs, MOTIFS.target)
    assert_array_equal(cross_val_score(pipeline(), MOTIFS.graphs, MOTIFS.target, n_jobs=2), serial)
    assert serial.mean() > 0.85


def test_grid_search_finds_that_labels_alone_are_not_enough():
    search = GridSearchCV(pipeline(), {"wwls__h": np.arange(3)}, cv=3)
    scores = search.fit(MOTIFS.graphs, MOTIFS.target).cv_results_["mean_test_score"]
    assert scores[0] < 0.5 < 0.85 < search.best_score_


def test_accuracy_on_mutag(real):
    data, folds = real("MUTAG"), StratifiedKFold(10, shuffle=True, random_state=0)
    assert cross_val_score(pipeline(), data.graphs, data.target, cv=folds).mean() > 0.85


def test_any_iterable_of_graphs_will_do():
    expected = gm.WWLS().distances(MOTIFS.graphs)
    for graphs in iter(MOTIFS.graphs), np.array(MOTIFS.graphs), tuple(MOTIFS.graphs), MOTIFS:
        assert_array_equal(gm.WWLS().distances(graphs), expected)
    assert gm.WWLS().distances([], MOTIFS).shape == (0, 120)
    assert gm.WWLS().kernel(MOTIFS, []).shape == (120, 0)


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"h": -1}, ValueError, "h must be from 0 to 100"),
        ({"h": 10**30}, ValueError, "h must be from 0 to 100"),
        ({"h": 2.0}, TypeError, "h must be an integer"),
        ({"gamma": 0}, ValueError, "gamma must be positive"),
        ({"gamma": np.nan}, ValueError, "gamma must be positive"),
        ({"gamma": "scale"}, ValueError, "'median'"),
        ({"solver": "fast"}, ValueError, "solver must be"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"use_edge_labels": "no"}, TypeError, "use_edge_labels"),
        ({"use_edge_labels": True}, ValueError, "graph 1 has no edge labels"),
    ],
)
def test_bad_parameters(parameters, error, message):
    measure = clone(gm.WWLS(**parameters))
    with pytest.raises(error, match=message):
        measure.fit([chain("C"), chain("CC")])


def test_bad_input():
    labelled, bare = chain("CC"), gm.Graph([(0, 1)])
    with pytest.raises(TypeError, match=r"wrap a single one, as in \[graph\]"):
        gm.WWLS().distances(labelled)
    with pytest.raises(TypeError, match=r"Y\[1\]"):
        gm.WWLS().distances([labelled], [labelled, 3])
    with pytest.raises(ValueError, match="graph 0 has labels, but graph 1 has none"):
        gm.WWLS().distances([labelled, bare])
    with pytest.raises(ValueError, match="graph 0 has no labels, unlike the fitted graphs"):
        gm.WWLS().fit([labelled]).transform([bare])
    with pytest.raises(ValueError, match="no graphs"):
        gm.WWLS().fit([])
    with pytest.raises(NotFittedError):
        gm.WWLS().transform([labelled])
    with pytest.raises(MemoryError, match="a 600,000 by 600,000 matrix: that takes 2880"):
        gm.WWLS().distances([gm.Graph([])] * 600_000)
