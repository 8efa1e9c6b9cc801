import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import chain, clique, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

import graphmover as gm

DATA = gm.make_motif_graphs(30, random_state=0)
Y = np.array([r"$\oops$", "_ring", "star"])[DATA.target]
D = gm.WWLS().distances(DATA)


@pytest.fixture
def ax():
    """Whatever is drawn must also render."""
    plt.switch_backend("agg")
    figure, ax = plt.subplots()
    yield ax
    figure.savefig(io.BytesIO(), dpi=30)
    plt.close("all")


@pytest.fixture(scope="module")
def model():
    settings = {"hidden_sizes": (8, 4), "keys_per_class": 3, "early_stopping": True}
    return gm.WGDLClassifier(epochs=3, random_state=0, **settings).fit(DATA, Y)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_a_match_of_molecules(ax):
    assert gm.plot.match("CCO", "CC#N", gm.WWLS(h=0), ax=ax) is ax
    assert texts(ax) == ["OH", "N"]
    assert ax.get_title() == "WWLS distance 1.333"
    plan = gm.WWLS(h=0).match("CCO", "CC#N").plan
    assert len(ax.collections[0].get_segments()) == np.count_nonzero(plan)


@pytest.mark.parametrize("measure", [gm.WWLS(), gm.WWL(), gm.FGW()])
def test_odd_graphs(ax, measure):
    graphs = [*random_graphs(0, 4), *random_graphs(1, 3, directed=True), gm.Graph([]), "[Na+]"]
    for first, second in zip(graphs, [chain([r"$\x$"]), *graphs], strict=False):
        assert gm.plot.match(first, second, measure, ax=ax) is gm.plot.graph(first, ax=ax)


def test_a_subtree_has_every_walk(ax):
    gm.plot.subtree(chain("CNO"), 0, h=3, ax=ax)
    assert texts(ax) == list("CNCONN")
    with pytest.raises(ValueError, match="lower h"):
        gm.plot.subtree(clique(30), 0, h=9)


def test_the_heat_map_is_ordered_by_class(ax):
    gm.plot.distances(D, Y, ax=ax)
    block = ax.images[0].get_array()[20:, 20:]
    assert_array_equal(np.sort(block, None), np.sort(D[Y == "star"][:, Y == "star"], None))
    assert [label.get_text() for label in ax.get_yticklabels()] == [r"\$\oops\$", "_ring", "star"]


@pytest.mark.parametrize("n", [20, 300])
def test_the_map_of_planar_points_is_exact(ax, n):
    points = np.random.default_rng(0).random((n, 2))
    gm.plot.embedding(squareform(pdist(points)), points[:, 0], ax=ax)
    assert_allclose(pdist(ax.collections[0].get_offsets()), pdist(points), atol=1e-9)


@pytest.mark.parametrize("draw", [gm.plot.distances, gm.plot.embedding])
def test_any_target_and_bad_matrices(ax, draw):
    for matrix, y in (D, None), (D, Y), (D, D[0]), ([[0]], ["a"]), (np.zeros((3, 3)), [1, 1, 2]):
        assert draw(matrix, y, ax=ax) is ax
    with pytest.raises(ValueError, match="square"):
        draw(D[:5])
    with pytest.raises(ValueError, match="one value for each"):
        draw(D, Y[:5])


def test_the_pictures_of_a_model(ax, model):
    assert_array_equal(
        gm.plot.training(model, ax=ax).lines[0].get_ydata(), model.history_["cross_entropy"]
    )
    assert len(gm.plot.dictionary(model).patches) == 9
    before, after = gm.plot.key_distances(model).child_axes
    assert_array_equal(
        [panel.images[0].get_array() for panel in (before, after)], model.key_distances_
    )
    with pytest.raises(TypeError, match="must be a WGDLClassifier"):
        gm.plot.dictionary(gm.GINClassifier())


def test_the_first_key_distances_are_those_of_the_untrained_model(model):
    untrained = gm.WGDLClassifier(**model.get_params() | {"epochs": 0}).fit(DATA, Y)
    assert_allclose(model.key_distances_[0], untrained.key_distances_[1], rtol=1e-5)
    assert not np.allclose(*model.key_distances_)
