import pickle

import numpy as np
import pytest
from helpers import MEASURES, chain, clique, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline

import graphmover as gm

FITTED = random_graphs(0, 90, largest=9, features=2)
FITTED += FITTED[:10]
QUERIES = [*random_graphs(1, 12, labels=4, features=2), FITTED[3]]
MOTIFS = gm.make_motif_graphs(400, random_state=0)


def brute_force(D, k):
    order = np.argsort(D, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(D, order, axis=1), order


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_neighbours_are_those_of_the_matrix(measure):
    search = pickle.loads(pickle.dumps(gm.NearestGraphs(measure).fit(FITTED)))
    D, own = measure.distances(QUERIES, FITTED), measure.distances(FITTED)
    np.fill_diagonal(own, np.inf)
    for k in 1, 5, 99:
        assert_array_equal(search.kneighbors(QUERIES, k), brute_force(D, k))
        assert_array_equal(search.kneighbors(n_neighbors=k), brute_force(own, k))
    for radius in 0, np.sort(D.ravel())[200]:
        for row, found, indices in zip(D, *search.radius_neighbors(QUERIES, radius), strict=True):
            assert_array_equal(indices, np.argsort(row, kind="stable")[: np.sum(row <= radius)])
            assert_array_equal(found, row[indices])


@pytest.mark.parametrize(
    ("graphs", "h"),
    [
        (MOTIFS.graphs, 0),
        (MOTIFS.graphs, 3),
        ([clique(n, tail) for n in (58, 59, 60) for tail in range(12)], 12),
    ],
)
def test_pruning_loses_nothing(graphs, h):
    D = gm.WWLS(h).distances(graphs)
    found = gm.NearestGraphs(gm.WWLS(h), 4).fit(graphs).kneighbors(graphs)
    assert_array_equal(found, brute_force(D, 4))


def test_on_nci1(real):
    graphs = real("NCI1").graphs
    found = gm.NearestGraphs(gm.WWLS(3)).fit(graphs).kneighbors(graphs[::50])
    assert_array_equal(found, brute_force(gm.WWLS(3).distances(graphs[::50], graphs), 5))


def test_scikit_learn_takes_the_sparse_matrices():
    graphs = MOTIFS.graphs[:150] + MOTIFS.graphs[:5]
    search, model = gm.NearestGraphs().fit(graphs), DBSCAN(2.5, metric="precomputed")
    expected = model.fit_predict(gm.WWLS().distances(graphs))
    assert len(set(expected)) > 2
    assert_array_equal(model.fit_predict(search.radius_neighbors_graph(radius=2.5)), expected)
    assert_array_equal(model.fit_predict(search.kneighbors_graph(n_neighbors=100)), expected)
    sparse = search.kneighbors_graph(n_neighbors=20)
    assert (sparse.nnz, np.sum(sparse.data == 0)) == (155 * 20, 10)
    points = TSNE(perplexity=5, metric="precomputed", init="random", max_iter=300)
    assert np.isfinite(points.fit_transform(sparse)).all()
    assert search.kneighbors_graph(mode="connectivity").sum() == 155 * 5


def test_edges_of_searching():
    search = gm.NearestGraphs(n_neighbors=2).fit([chain("C"), chain("N")])
    assert search.kneighbors([])[1].shape == (0, 2)
    assert len(search.radius_neighbors([])[0]) == 0
    assert search.radius_neighbors([chain("O")], 1, return_distance=False)[0].size == 0
    with pytest.raises(ValueError, match="only 1 graphs can be neighbours"):
        search.kneighbors()
    with pytest.raises(ValueError, match="radius"):
        search.radius_neighbors(radius=np.nan)
    with pytest.raises(TypeError, match="measure must be"):
        gm.NearestGraphs(5).fit([chain("C")])


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_nystroem_reproduces_the_kernel_with_its_landmarks(measure):
    model = gm.Nystroem(measure, 200, random_state=0).fit(FITTED)
    F, new = model.transform(FITTED), pickle.loads(pickle.dumps(model)).transform(QUERIES)
    K = measure.kernel(FITTED)
    assert F.shape == (100, 100)
    # An indefinite kernel is damped, by at most a quarter of its most negative eigenvalue.
    damping = max(-np.linalg.eigvalsh(K)[0] / 4, 0)
    assert np.linalg.norm(F * model.signs_ @ F.T - K, 2) <= damping + 1e-7 * K.max()
    if damping < 1e-9:
        expected = measure.kernel(QUERIES, FITTED)
        assert_allclose(new * model.signs_ @ F.T, expected, atol=1e-4 * K.max())


@pytest.mark.parametrize("seed", range(4))
def test_nystroem_is_stable_away_from_the_landmarks_of_an_indefinite_kernel(seed):
    measure, graphs = gm.FGW(gamma=0.3), random_graphs(0, 150)
    model, K = gm.Nystroem(measure, 60, random_state=seed), measure.kernel(graphs)
    F = model.fit_transform(graphs)
    assert np.linalg.norm(F * model.signs_ @ F.T - K) < 0.1 * np.linalg.norm(K)


def test_nystroem_names_its_columns_and_the_graph_at_fault():
    table = gm.Nystroem(n_components=2).set_output(transform="pandas").fit_transform(FITTED)
    assert table.columns.tolist() == ["nystroem0", "nystroem1"]
    with pytest.raises(ValueError, match="graph 100 has none"):
        gm.Nystroem().fit([*FITTED, gm.Graph([(0, 1)])])


def test_nystroem_keeps_the_negative_part_of_an_indefinite_kernel():
    measure, graphs = gm.FGW(gamma=0.05), random_graphs(0, 60)
    negative = np.sum(np.linalg.eigvalsh(measure.kernel(graphs)) < -1e-9)
    assert np.sum(gm.Nystroem(measure).fit(graphs).signs_ < 0) == negative > 0


def test_nystroem_feeds_a_linear_model():
    model = make_pipeline(gm.Nystroem(n_components=40, random_state=0), LogisticRegression(C=10))
    model.fit(MOTIFS.graphs[:300], MOTIFS.target[:300])
    assert model.score(MOTIFS.graphs[300:], MOTIFS.target[300:]) > 0.9
