import numpy as np
import pytest

import graphmover as gm


def test_edges_are_canonical():
    graph = gm.Graph([(2, 1), (0, 1), (1, 2), (1, 1)], edge_labels=["b", "a", "b", "loop"])
    assert graph.edges.tolist() == [[0, 1], [1, 1], [1, 2]]
    assert graph.edge_labels == ("a", "loop", "b")
    assert gm.Graph([(1, 0), (0, 1), (1, 0)], directed=True).edges.tolist() == [[0, 1], [1, 0]]


def test_equal_content_in_any_form_is_equal():
    forms = [
        gm.Graph([(0, 1)], [7, 8]),
        gm.Graph(np.array([[1.0, 0.0]]), np.array([7.0, 8.0])),
        gm.Graph({(0, 1)}, {1: 8, 0: 7}),
        gm.Graph(iter([[0, 1]]), iter([np.uint8(7), 8]), n_nodes=np.int64(2)),
    ]
    assert len(set(forms)) == 1
    assert forms[0] != gm.Graph([(0, 1)], ["7", "8"])
    assert gm.Graph([], np.array([[1, 2]])).labels == ((1, 2),)


def test_isolated_nodes_count():
    assert gm.Graph([(0, 1)], n_nodes=4).n_nodes == 4
    assert gm.Graph([(0, 1)], ["C"] * 3).n_nodes == 3
    assert gm.Graph(features=[0.5, 1.5]).features.shape == (2, 1)


def test_a_graph_shares_nothing_with_its_input_and_cannot_change():
    edges, features = np.array([[0, 1]], np.int32), np.zeros((2, 1))
    graph = gm.Graph(edges, features=features)
    edges[0, 1], features[0] = 9, 9
    assert graph == gm.Graph([(0, 1)], features=[0, 0])
    with pytest.raises(ValueError, match="read-only"):
        graph.edges[0, 0] = 5
    with pytest.raises(AttributeError, match="cannot be changed"):
        graph.n_nodes = 0


@pytest.mark.parametrize(
    ("edges", "keywords", "error", "message"),
    [
        ([(0, 2)], {"labels": ["C", "C"]}, ValueError, "node 2, which is out of range"),
        ([(0, -1)], {}, ValueError, "node -1, which is out of range"),
        ([(0, 2**40)], {}, ValueError, "from 0 to 1,000,000"),
        ([(0, 1)], {"labels": ["C"], "n_nodes": 2}, ValueError, "1 labels for 2 nodes"),
        ([(0, 1)], {"edge_labels": []}, ValueError, "0 edge_labels for 1 edge"),
        ([(0, 1), (1, 0)], {"edge_labels": [1, 2]}, ValueError, r"\(1, 0\) is listed with two"),
        ([(0, 1.5)], {}, ValueError, "holds 1.5"),
        ([(0, np.nan)], {}, ValueError, "holds nan"),
        ([("a", "b")], {}, TypeError, "integers from 0"),
        ([(0, 1, 2)], {}, ValueError, "pairs"),
        ([(0, 1), (2,)], {}, ValueError, "differ in length"),
        (3, {}, TypeError, "pairs"),
        ([], {"labels": [np.nan]}, ValueError, r"labels\[0\] is nan"),
        ([], {"labels": ["C", (1, None)]}, ValueError, r"labels\[1\] is None"),
        ([], {"labels": [0.5]}, ValueError, "real values are features"),
        ([], {"labels": [object()]}, TypeError, "strings, integers or tuples"),
        ([], {"labels": "CCl"}, TypeError, "list of labels"),
        ([], {"labels": {"0": "C", "1": "O"}}, ValueError, "the key '0'"),
        ([], {"features": [[0, np.inf]]}, ValueError, r"features\[0, 1\] is inf"),
        ([], {"labels": [1], "features": [1, 2]}, ValueError, "2 rows of features for 1 node"),
    ],
)
def test_bad_graphs(edges, keywords, error, message):
    with pytest.raises(error, match=message):
        gm.Graph(edges, **keywords)


def test_motif_graphs_follow_their_seed():
    first, again, other = (gm.make_motif_graphs(30, random_state=seed) for seed in (0, 0, 1))
    assert first.graphs == again.graphs != other.graphs
    assert np.bincount(first.target).tolist() == [10, 10, 10]
    assert repr(first).startswith("<Dataset motifs: 30 graphs")
