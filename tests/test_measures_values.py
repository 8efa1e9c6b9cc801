import itertools
import re

import grakel
import igraph
import numpy as np
import oracles
import ot
import pytest
import wwl
from helpers import chain, clique, random_graph, random_graphs
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import graphmover as gm

THREE = [chain("CCO"), chain("CCN"), chain("CC")]
MOTIFS = gm.make_motif_graphs(15, random_state=0).graphs


def sized(seed, sizes, **keywords):
    rng = np.random.default_rng(seed)
    return [random_graph(rng, n, **keywords) for n in sizes]


def test_worked_examples():
    assert gm.WLSubtree(h=1).kernel(THREE).tolist() == [[8, 5, 6], [5, 8, 6], [6, 6, 8]]
    assert gm.WLOA(h=1).kernel(THREE).tolist() == [[6, 3, 3], [3, 6, 3], [3, 3, 4]]
    for others in [], MOTIFS:
        assert gm.WWL(h=1, gamma=1).kernel(THREE + others)[0, 1] == pytest.approx(np.exp(-0.5))
    K = gm.WLSubtree(normalize=True).kernel([chain("CC"), gm.Graph([]), chain("CO")])
    assert (K.diagonal().tolist(), K[1].tolist()) == ([1, 1, 1], [0, 1, 0])
    lone = [gm.Graph([], ["C"], features=[x]) for x in (0, 1)]
    assert gm.WWLS(feature_weight=1).distances(lone)[0, 1] > 0
    assert gm.WWLS(feature_weight=1).distances(lone[:1], lone[1:])[0, 0] > 0


def test_explicit_features_are_explained():
    F, columns = gm.WLSubtree(h=1).features([chain("CC"), chain("CO")])
    assert (F @ F.T).toarray().tolist() == [[8, 2], [2, 4]]
    assert dict(zip(columns, F.toarray().T.tolist(), strict=True)) == {
        "height 0: C": [2, 1],
        "height 0: O": [0, 1],
        "height 1: C(C)": [2, 0],
        "height 1: C(O)": [0, 1],
        "height 1: O(C)": [0, 1],
    }
    assert gm.ShortestPath().features([chain("CO")]).columns == [
        "'C' to 'O' in 1",
        "'O' to 'C' in 1",
    ]
    assert gm.ShortestPath().features([gm.Graph([(0, 1)])]).columns == ["degree 1 to degree 1 in 1"]
    assert gm.WLOA(h=0).features([chain("CC")]).columns[1] == "height 0: C, at least 2"


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (gm.WLSubtree, grakel.WeisfeilerLehman),
        (gm.WLOA, grakel.WeisfeilerLehmanOptimalAssignment),
        (gm.ShortestPath, grakel.ShortestPath),
    ],
)
def test_histogram_kernels_equal_grakel_and_their_features(kind, peer, normalize):
    graphs = [*MOTIFS, gm.Graph([(0, 1), (2, 3), (3, 4)], list("CCCNO"))]
    theirs = [[oracles.adjacency(graph), dict(enumerate(graph.labels))] for graph in graphs]
    K = kind(normalize=normalize).kernel(graphs)
    assert_allclose(K, peer(normalize=normalize).fit_transform(theirs), rtol=1e-12)
    F, columns = kind(normalize=normalize).features(graphs)
    assert_allclose((F @ F.T).toarray(), K, rtol=1e-12)
    assert len(columns) == F.shape[1]


def test_an_isolated_node_counts_once_at_each_height():
    assert gm.WLSubtree(h=3).kernel([chain("C"), chain("CC")]).tolist() == [[4, 2], [2, 16]]


@pytest.mark.parametrize("use_labels", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_random_walk_equals_the_product_graph(use_labels, directed):
    graphs = sized(0, [1, 3, 6, 8, 9, 12], labels=2, directed=directed)
    expected = [[oracles.random_walk(a, b, 0.04, use_labels) for b in graphs] for a in graphs]
    assert_allclose(gm.RandomWalk(0.04, use_labels=use_labels).kernel(graphs), expected, rtol=1e-10)


@pytest.mark.parametrize("graph", [clique(12), chain("C" * 30), MOTIFS[0]])
def test_a_decay_that_diverges_names_the_largest_that_works(graph):
    with pytest.raises(ValueError, match=r"graph 1: .* largest that works") as error:
        gm.RandomWalk(0.3).kernel([chain("C"), graph])
    decay = float(re.search(r"[\d.e-]+$", str(error.value))[0])
    assert 0.98 < decay * np.linalg.eigvalsh(oracles.adjacency(graph))[-1] ** 2 < 1
    expected = oracles.random_walk(graph, graph, decay, use_labels=False)
    assert gm.RandomWalk(decay).kernel([graph])[0, 0] == pytest.approx(expected, rel=1e-9)


def test_wwl_equals_the_authors_package():
    def theirs(graphs, **keywords):
        converted = [
            igraph.Graph(g.n_nodes, g.edges.tolist(), vertex_attrs={"label": g.labels})
            for g in graphs
        ]
        return wwl.pairwise_wasserstein_distance(converted, num_iterations=2, **keywords)

    # Its continuous scheme needs graphs of one size, and neither scheme expects self-loops.
    graphs = [
        gm.Graph([e for e in g.edges if e[0] != e[1]], g.labels, features=g.features)
        for g in sized(1, [9] * 8, features=3)
    ]
    assert_allclose(gm.WWL(h=2).distances(graphs), theirs(graphs), atol=1e-12)
    assert_allclose(gm.WWL(h=2).distances(MOTIFS), theirs(MOTIFS), atol=1e-12)
    expected = theirs(graphs, node_features=[graph.features for graph in graphs])
    np.fill_diagonal(expected, 0)
    assert_allclose(gm.WWL(h=2, node_input="features").distances(graphs), expected, rtol=1e-9)
    bare = [gm.Graph(graph.edges, features=graph.features) for graph in graphs]
    assert_allclose(gm.WWL(h=2).distances(bare), expected, rtol=1e-9)


def test_wwls_with_features_equals_its_definition():
    graphs = sized(2, [1, 4, 7, 9, 17], features=2)
    trees = [point for graph in graphs for point in oracles.unfolded_counts(graph, 2)]
    features = np.concatenate(oracles.smoothed_features(graphs, 2))
    parts = oracles.l1_costs(trees, trees), cdist(features, features, "cityblock")
    medians = [np.median(part[part > 0]) for part in parts]
    costs = parts[0] + 2 * medians[0] / medians[1] * parts[1]
    nodes = np.split(np.arange(len(trees)), np.cumsum([1, 4, 7, 9]))
    expected = [[ot.emd2([], [], costs[np.ix_(a, b)]) for b in nodes] for a in nodes]
    assert_allclose(gm.WWLS(feature_weight=2).distances(graphs), expected, atol=1e-10)


def test_the_mean_solver_is_a_lower_bound_with_a_positive_kernel():
    graphs = random_graphs(3, 25)
    clouds = [oracles.unfolded_counts(graph, 3) for graph in graphs]
    subtrees = {tree for cloud in clouds for point in cloud for tree in point}
    means = [np.mean([[point[t] for t in subtrees] for point in cloud], axis=0) for cloud in clouds]
    D = gm.WWLS(h=3, solver="mean").distances(graphs)
    assert_allclose(D, cdist(means, means, "cityblock"), atol=1e-11)
    assert (gm.WWLS(h=3).distances(graphs) + 1e-11 >= D).all()
    assert np.linalg.eigvalsh(gm.WWLS(h=3, solver="mean").kernel(graphs)).min() > -1e-12


def pot_fgw(a, b, M, alpha):
    return ot.gromov.fused_gromov_wasserstein2(M, oracles.hops(a), oracles.hops(b), alpha=alpha)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("alpha", [0.01, 0.2, 0.8])
def test_fgw_equals_pot_where_no_step_is_a_tie(alpha, directed):
    graphs = sized(4, [1, 5, 8, 11, 14], features=2, directed=directed)
    features, D = (
        oracles.smoothed_features(graphs, 0),
        gm.FGW(alpha, node_input="features").distances(graphs),
    )
    for i, j in itertools.combinations(range(5), 2):
        expected = pot_fgw(
            graphs[i], graphs[j], cdist(features[i], features[j], "sqeuclidean"), alpha
        )
        assert D[i, j] == pytest.approx(expected, rel=1e-6)


def test_fgw_is_lower_than_pot_on_average_with_labels():
    D, pairs = gm.FGW().distances(MOTIFS), list(itertools.combinations(range(len(MOTIFS)), 2))
    theirs = [
        pot_fgw(
            MOTIFS[i], MOTIFS[j], 1.0 * np.not_equal.outer(MOTIFS[i].labels, MOTIFS[j].labels), 0.5
        )
        for i, j in pairs
    ]
    ratios = np.array([D[pair] for pair in pairs]) / theirs
    assert ratios.mean() < 1
    assert (ratios < 1 + 1e-6).mean() > 0.8


TRANSPORT = [
    gm.WWLS(),
    gm.WWLS(h=45),
    gm.WWLS(solver="sinkhorn"),
    gm.WWLS(feature_weight=1),
    gm.WWL(),
    gm.WWL(node_input="features"),
    gm.FGW(),
    gm.FGW(node_input="features"),
]


@pytest.mark.parametrize("measure", TRANSPORT, ids=repr)
def test_a_match_accounts_for_its_distance(measure):
    graphs = [*sized(5, [7, 10], features=2), gm.Graph([])]
    for a, b in itertools.product(graphs, repeat=2):
        match, shape = measure.match(a, b), (max(a.n_nodes, 1), max(b.n_nodes, 1))
        assert match.distance == pytest.approx(measure.distances([a, b])[0, 1], rel=1e-7, abs=1e-7)
        assert match.plan.shape == match.cost.shape == shape
        assert_allclose(match.plan.sum(1), 1 / shape[0], atol=1e-8)
        assert_allclose(match.plan.sum(0), 1 / shape[1], atol=1e-8)
        assert [share.sum() for share in match.shares] == pytest.approx([match.distance] * 2)


def test_a_match_is_over_the_original_nodes():
    a, b = sized(6, [8, 11], directed=True)
    match = gm.WWLS(use_edge_labels=True).match(a, b)
    assert_array_equal(
        match.cost, oracles.l1_costs(*(oracles.unfolded_counts(g, 2, True) for g in (a, b)))
    )
    assert sum(pattern.cost for pattern in match.patterns) == pytest.approx(match.distance)

    match = gm.FGW(0.3).match(a, b)
    gaps = (oracles.hops(a)[:, None, :, None] - oracles.hops(b)[None, :, None, :]) ** 2
    structure = np.einsum("ijkl,ij,kl", gaps, match.plan, match.plan)
    labels = (np.not_equal.outer(a.labels, b.labels) * match.plan).sum()
    assert match.distance == pytest.approx(0.7 * labels + 0.3 * structure)


def test_equivalent_nodes_share_evenly_and_patterns_read_well():
    match = gm.WWLS(h=1).match(chain("OCO"), chain("OCN"))
    assert_allclose(match.plan, np.array([[1, 0, 1], [0, 2, 0], [1, 0, 1]]) / 6)
    assert {p.subtree: round(3 * p.cost) for p in match.patterns} == dict.fromkeys(
        ["C(2*O)", "C(N, O)", "O(C)", "N(C)", "O", "N"], 1
    )
    assert "16.7%  O  (0.667 against 0.333 a node)" in repr(match)
    with pytest.raises(ValueError, match="no plan"):
        gm.WWLS(solver="mean").match(chain("C"), chain("C"))


def test_missing_or_mismatched_features_are_named():
    one, two = gm.Graph([], ["C"], features=[[1]]), gm.Graph([], ["C"], features=[[1, 2]])
    with pytest.raises(ValueError, match="graph 1 has no features"):
        gm.WWLS(feature_weight=1).distances([one, chain("C")])
    with pytest.raises(ValueError, match="graph 0 has 2 features, not 1"):
        gm.WWL(node_input="features").distances([two], [one])


def test_features_lift_enzymes(real):
    data, folds = real("ENZYMES"), StratifiedKFold(10, shuffle=True, random_state=0)
    # The last fold alone, refitted honestly; benchmarks/tables.py runs them all.
    model = make_pipeline(
        gm.WWLS(feature_weight=2, progress=False), SVC(kernel="precomputed", C=10)
    )
    last = list(folds.split(data.graphs, data.target))[-1:]
    assert cross_val_score(model, data.graphs, data.target, cv=last).mean() > 0.68


def test_walks_that_run_out_allow_any_decay():
    arrow = chain("C" * 50, directed=True)
    assert gm.RandomWalk(1).kernel([arrow])[0, 0] == sum(n * n for n in range(51))


def test_long_subtrees_keep_distinct_names():
    stars = [gm.Graph([(0, k) for k in range(1, 100)], [*range(99), last]) for last in "AB"]
    columns = gm.WLSubtree(h=2).features(stars).columns
    assert len(set(columns)) == len(columns)
