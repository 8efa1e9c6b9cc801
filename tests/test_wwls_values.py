import itertools
import re

import numpy as np
import oracles
import pytest
from helpers import chain, clique, random_graph, random_graphs, renumbered, run_script
from numpy.testing import assert_allclose, assert_array_equal

import graphmover as gm
from graphmover._extension import call


def distance(a, b, h, **parameters):
    return gm.WWLS(h=h, **parameters).distances([a], [b])[0, 0]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (chain("CCO"), chain("CCN"), {0: 2 / 3, 1: 2, 2: 16 / 3}),
        (chain("CCO"), chain("CC"), {1: 5 / 3, 2: 14 / 3}),
        (chain("C"), chain("CC"), {1: 1, 2: 2}),
        (gm.Graph([(0, 0), (0, 1)], ["C", "C"]), chain("CC"), {1: 1.5, 2: 5}),
        (gm.Graph([]), chain("CC"), {1: 2}),
        (gm.Graph([]), gm.Graph([], labels=[]), {2: 0}),
    ],
)
def test_worked_examples(a, b, expected):
    assert {h: distance(a, b, h) for h in expected} == expected
    assert {h: distance(b, a, h) for h in expected} == expected


@pytest.mark.parametrize("h", range(5))
@pytest.mark.parametrize(
    ("kind", "use_edge_labels"),
    [({}, False), ({}, True), ({"labels": 0}, False), ({"directed": True}, True)],
)
def test_equals_unfolded_trees(h, kind, use_edge_labels):
    graphs = random_graphs(h, 10, **kind)
    ours = gm.WWLS(h=h, use_edge_labels=use_edge_labels).distances(graphs)
    assert_allclose(ours, oracles.wwls(graphs, h, use_edge_labels), rtol=1e-12)


def test_sizes_round_every_vector_width():
    rng = np.random.default_rng(0)
    graphs = [
        random_graph(rng, n, labels=9) for n in (7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 140)
    ]
    assert_allclose(gm.WWLS(h=2).distances(graphs), oracles.wwls(graphs, 2), rtol=1e-12)


@pytest.mark.parametrize("h", [2, 3, 5, 6, 9, 10, 11, 16])
def test_counts_past_16_32_53_and_64_bits(h):
    graphs = [clique(60), clique(59), clique(60, tail=1), clique(60, tail=3), chain("CCC")]
    assert_allclose(gm.WWLS(h=h).distances(graphs), oracles.tall_wwls(graphs, h), rtol=1e-12)


@pytest.mark.parametrize("h", [9, 14])
def test_a_small_difference_between_huge_trees_is_not_lost(h):
    def beside_a_clique(atom):
        return gm.Graph(clique(60).edges, ["C"] * 60 + [atom])

    assert distance(beside_a_clique("N"), beside_a_clique("O"), h) == pytest.approx(2 / 61, 1e-12)


def test_trees_past_the_limit_are_refused_with_the_height_that_works():
    with pytest.raises(ValueError, match=r"graph 1: .* h can be at most 16"):
        gm.WWLS(h=17).distances([chain("CC"), clique(60)])


def test_is_a_pseudometric():
    D = gm.WWLS(h=3).distances(random_graphs(1, 60, largest=25))
    assert_array_equal(D, D.T)
    assert_array_equal(np.diag(D), 0)
    assert (D[:, None, :] <= (D[:, :, None] + D[None, :, :]) * (1 + 1e-14)).all()
    ring = [gm.Graph([(v, (v + 1) % n) for v in range(n)]) for n in (5, 8)]
    assert distance(*ring, h=4) == 0


@pytest.mark.parametrize("h", [2, 8, 40])
def test_a_value_belongs_to_its_two_graphs(h):
    rng = np.random.default_rng(2)
    graphs = random_graphs(2, 20, largest=40)
    measure = gm.WWLS(h=h, use_edge_labels=True)
    D = measure.distances(graphs)
    order = rng.permutation(len(graphs))
    shuffled = [renumbered(graphs[i], rng) for i in order]
    assert_array_equal(measure.distances(shuffled), D[np.ix_(order, order)])
    assert_array_equal(measure.distances(shuffled[:5], graphs[3:]), D[order[:5], 3:])
    assert_array_equal(measure.set_params(n_jobs=1).distances(graphs), D)


def test_every_vector_path_gives_the_same_bits():
    script = """
        import hashlib
        graphs, digest = random_graphs(3, 30, largest=90), hashlib.sha256()
        for h in 0, 2, 9, 20, 40:
            digest.update(gm.WWLS(h=h).distances(graphs))
        rng = np.random.default_rng(0)
        for shape in (9, 9), (70, 33), (20, 200):
            result = gm.ot.emd(None, None, rng.integers(9, size=shape) / 7)
            digest.update(np.concatenate([result.plan.ravel(), result.u, result.v]))
        print(gm._extension.call("VectorPath"), digest.hexdigest())
    """
    paths = call("VectorPaths").split()
    outputs = [run_script(script, GRAPHMOVER_SIMD=path).stdout.split() for path in paths]
    assert [path for path, _ in outputs] == paths
    assert len({digest for _, digest in outputs}) == 1


def test_labels_are_compared_by_content():
    def lone(label):
        return gm.Graph([], [label])

    groups = [[1, 1.0, np.int64(1), True], ["1", np.str_("1")], [(1,), [1.0]], ["(1,)"], ["a\nb"]]
    graphs = [lone(label) for group in groups for label in group]
    group_of = np.repeat(range(len(groups)), [len(group) for group in groups])
    assert_array_equal(gm.WWLS().distances(graphs) == 0, group_of[:, None] == group_of)


def test_edge_labels_count_only_when_asked():
    single, double = chain("CC", edge_labels=["-"]), chain("CC", edge_labels=["="])
    graphs = [chain("C"), single, double, gm.Graph([], ["Na+", "Cl-"])]
    D = gm.WWLS(use_edge_labels=True).distances(graphs)
    assert np.isfinite(D).all()
    assert D[1, 2] == 4
    assert gm.WWLS().distances(graphs)[1, 2] == 0


def test_direction_counts():
    forward, backward = chain("CO", directed=True), chain("OC", directed=True)
    both = gm.Graph([(0, 1), (1, 0)], ["C", "O"], directed=True)
    assert distance(forward, backward, 1) == 3
    assert distance(both, chain("CO"), 3) == 0


def test_equals_the_authors_program(data_home, real):
    files = sorted((data_home.parent / "expected").glob("wwls_*.npy"))
    assert files
    for file in files:
        name, h = re.fullmatch(r"wwls_(.+)_h(\d+)", file.stem).groups()
        expected = np.load(file)
        ours = gm.WWLS(h=int(h)).distances(real(name).graphs[: len(expected)])
        assert_allclose(ours, expected, rtol=1e-9, atol=1e-12, err_msg=file.name)


@pytest.mark.parametrize("h", [7, 11])
def test_the_densest_of_imdb(real, h):
    graphs = sorted(real("IMDB-BINARY").graphs, key=lambda graph: -graph.n_edges)
    graphs = list(itertools.islice(graphs, 0, 25, 5))
    assert_allclose(gm.WWLS(h=h).distances(graphs), oracles.tall_wwls(graphs, h), rtol=1e-12)


def test_meshes_of_hundreds_of_nodes(real):
    graphs = sorted(real("FIRSTMM_DB").graphs, key=lambda graph: graph.n_nodes)[:2]
    assert_allclose(gm.WWLS(h=4).distances(graphs), oracles.tall_wwls(graphs, 4), rtol=1e-12)
