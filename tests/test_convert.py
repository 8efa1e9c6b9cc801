"""Other libraries' graphs, made by the libraries themselves."""

import pickle

import grakel
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from helpers import chain, random_graphs, run_script
from numpy.testing import assert_array_equal
from rdkit import Chem
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from torch_geometric.data import Batch, Data, InMemoryDataset

import graphmover as gm

GRAPHS = [g for g in random_graphs(0, 40) if g.n_edges]
ARROWS = [g for g in random_graphs(1, 20, directed=True) if g.n_edges]


def arcs(g):
    """Map each arc to its label."""
    forward = dict(zip(map(tuple, g.edges.tolist()), g.edge_labels, strict=True))
    return forward if g.directed else forward | {(v, u): x for (u, v), x in forward.items()}


def matrix(g):
    A = np.zeros((g.n_nodes, g.n_nodes))
    A[tuple(np.transpose(list(arcs(g))))] = 1
    return A


def named_networkx(g, kind=nx.Graph):
    names, graph = [(f"n{v}", -v) for v in range(g.n_nodes)], kind()
    graph.add_nodes_from((name, {"label": x}) for name, x in zip(names, g.labels, strict=True))
    graph.add_edges_from((names[u], names[v], {"label": x}) for (u, v), x in arcs(g).items())
    return graph


def geometric(g):
    return Data(
        x=torch.eye(3)[list(g.labels)],
        edge_index=torch.tensor(list(arcs(g))).T,
        edge_attr=torch.eye(2)[list(arcs(g).values())],
        y=torch.tensor([0]),
    )


def neighbours(g):
    return {v: [b for a, b in arcs(g) if a == v] for v in range(g.n_nodes)}


def with_labels(structure):
    return lambda g: [structure(g), dict(enumerate(g.labels)), arcs(g)]


FORMS = {
    "Graph": lambda g: g,
    "networkx": named_networkx,
    "multigraph": lambda g: named_networkx(g, nx.MultiGraph),
    "to_networkx": gm.Graph.to_networkx,
    "igraph": lambda g: igraph.Graph.from_networkx(named_networkx(g, nx.MultiGraph)),
    "geometric": geometric,
    "dense": with_labels(matrix),
    "nested lists": with_labels(lambda g: matrix(g).tolist()),
    "sparse": with_labels(lambda g: sparse.csr_matrix(matrix(g))),
    "edge set": with_labels(lambda g: set(arcs(g))),
    "weighted edges": with_labels(lambda g: dict.fromkeys(arcs(g), 1.0)),
    "neighbours": with_labels(neighbours),
    "grakel matrix": lambda g: grakel.Graph(*with_labels(matrix)(g)),
    "grakel all": lambda g: grakel.Graph(*with_labels(matrix)(g), graph_format="all"),
    "grakel edges": lambda g: grakel.Graph(*with_labels(lambda g: set(arcs(g)))(g)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_graph_and_is_left_as_it_was(form):
    objects = list(map(FORMS[form], GRAPHS))
    assert gm.as_graphs(objects) == GRAPHS
    before = pickle.dumps(objects) if form != "geometric" else None
    D = gm.WWLS(use_edge_labels=True).distances(objects, GRAPHS)
    assert_array_equal(D.diagonal(), 0)
    assert before is None or pickle.dumps(objects) == before


def test_forms_mix_across_chunks():
    graphs = GRAPHS * 20
    forms = list(FORMS.values())
    assert gm.as_graphs(forms[k % len(forms)](g) for k, g in enumerate(graphs)) == graphs


@pytest.mark.parametrize(
    "kind",
    [
        *(np.array, np.ndarray.tolist, torch.tensor, pd.DataFrame, lambda A: A > 0),
        *(sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix),
    ],
)
def test_matrices(kind):
    def bare(g):
        return gm.Graph(g.edges, n_nodes=g.n_nodes, directed=g.directed)

    assert gm.as_graphs([kind(2.5 * matrix(g)) for g in GRAPHS]) == list(map(bare, GRAPHS))
    one_way = [kind(matrix(g)) for g in ARROWS]
    assert gm.as_graphs(one_way, directed=True) == list(map(bare, ARROWS))
    with pytest.raises(ValueError, match=r"X\[\d+\].*not back.*directed="):
        gm.WWLS().distances(one_way)


def test_stored_zeros_are_no_edges_and_weights_can_be_labels():
    A = sparse.csr_array(([2, 0, 2, 0], ([0, 0, 1, 2], [1, 2, 0, 0])), (3, 3))
    assert gm.as_graphs([A], edge_label="weight") == [
        gm.Graph([(0, 1)], n_nodes=3, edge_labels=[2])
    ]


def test_direction():
    objects = [named_networkx(g, nx.DiGraph) for g in ARROWS]
    assert gm.as_graphs(objects) == ARROWS
    assert gm.as_graphs(map(igraph.Graph.from_networkx, objects)) == ARROWS
    assert gm.as_graphs(map(geometric, ARROWS), directed=True) == ARROWS
    assert gm.as_graphs([nx.DiGraph([(1, 0)])], directed=False) == [gm.Graph([(0, 1)])]


def object_array(items):
    return np.fromiter(items, object)


@pytest.mark.parametrize(
    "container",
    [
        iter,
        tuple,
        object_array,
        lambda items: object_array(items)[:, None],
        lambda items: pd.Series(object_array(items), index=range(len(items), 0, -1)),
        lambda items: pd.DataFrame({"graph": object_array(items)}),
    ],
)
@pytest.mark.parametrize("form", ["Graph", "networkx", "igraph", "geometric", "dense"])
def test_containers(container, form):
    assert gm.as_graphs(container(list(map(FORMS[form], GRAPHS)))) == GRAPHS


def test_stacks_and_grakels_lists_as_an_array():
    assert gm.as_graphs(np.ones((2, 1, 1))) == [gm.Graph([(0, 0)])] * 2
    assert gm.as_graphs(np.array(list(map(FORMS["edge set"], GRAPHS)), object)) == GRAPHS


def in_memory(data, **keywords):
    dataset = InMemoryDataset(**keywords)
    dataset.data, dataset.slices = dataset.collate(data)
    return dataset


def test_geometric_datasets_and_batches():
    data = list(map(geometric, GRAPHS))
    assert gm.as_graphs(Batch.from_data_list(data)) == GRAPHS
    assert gm.as_graphs(in_memory(data)[[5, 2]]) == [GRAPHS[5], GRAPHS[2]]
    assert gm.as_graphs(in_memory(data[:1])) == GRAPHS[:1]
    assert gm.as_graphs(in_memory(data, transform=lambda _: data[0])) == GRAPHS[:1] * len(data)
    bare = [Data(edge_index=d.edge_index, num_nodes=d.num_nodes) for d in data]
    assert gm.as_graphs(in_memory(bare)) == [gm.Graph(g.edges, n_nodes=g.n_nodes) for g in GRAPHS]


@pytest.mark.parametrize(
    ("x", "labels", "features"),
    [
        ([[0.0, 1.0], [1.0, 0.0]], (1, 0), None),
        ([[1], [1]], (1, 1), None),
        ([[6, 2], [0, 1]], ((6, 2), 1), None),
        ([[1.0, 1.0], [1.0, 0.0]], ((1, 1), 0), None),
        ([[0.5, 1.0], [1.0, 0.0]], None, [[0.5, 1], [1, 0]]),
    ],
)
def test_what_x_means(x, labels, features):
    assert gm.as_graphs([Data(x=torch.tensor(x))]) == [gm.Graph([], labels, features=features)]


def test_named_attributes():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: {"atom": "C", "q": 1}, 1: {"atom": "O", "q": -1}})
    graph.edges[0, 1]["order"] = 2
    for item in graph, igraph.Graph.from_networkx(graph):
        with pytest.raises(ValueError, match=r"X\[0\].*'atom', 'q'.*node_label="):
            gm.WWLS().distances([item])
        expected = chain("CO", edge_labels=[2], features=[1, -1])
        assert gm.as_graphs([item], "atom", "order", "q") == [expected]
        assert gm.as_graphs([item], ["atom", "q"])[0].labels == (("C", 1), ("O", -1))
        assert gm.as_graphs([item, expected], "degree")[0] == gm.Graph([(0, 1)])
    assert gm.as_graphs([expected.to_networkx()]) == [expected]
    assert gm.as_graphs([Data(z=torch.tensor([6, 8]), num_nodes=2)], "z")[0].labels == (6, 8)
    vectors = [[(0, 1)], {0: np.array([0.5]), 1: [2.0]}]
    assert gm.as_graphs([vectors]) == [gm.Graph([(0, 1)], features=[0.5, 2])]


def test_parallel_edges_with_different_labels():
    graph = nx.MultiGraph([(0, 1, {"label": 1}), (0, 1, {"label": 2})])
    assert gm.as_graphs([graph]) == [gm.Graph([(0, 1)])]
    with pytest.raises(ValueError, match="one edge with two labels"):
        gm.as_graphs([graph], edge_label="label")


def test_molecules():
    (ion,) = gm.as_graphs(["c1ccncc1C(=O)[O-].[NH4+]"])
    assert ion.labels == ("cH", "cH", "cH", "n", "cH", "c", "C", "O", "O-", "NH4+")
    assert set(ion.edge_labels) == {"aromatic", "single", "double"}
    assert gm.as_graphs(["CCO"], "element") == [chain("CCO", edge_labels=["single"] * 2)]
    raw = Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False)
    benzenes = ["c1ccccc1", " C1=CC=CC=C1\n", Chem.MolFromSmiles("c1ccccc1"), raw]
    D = gm.WWLS(use_edge_labels=True).distances([*benzenes, "C1CCCCC1"])
    assert_array_equal(D[0] > 0, [0, 0, 0, 0, 1])
    assert raw.NeedsUpdatePropertyCache()
    assert gm.WWLS().distances(["c1ccccc1"], ["C1CCCCC1"]) > 0
    D = gm.WWLS(use_edge_labels=True).distances(["C", "CC", "C=C", "[Na+].[Cl-]"])
    assert np.isfinite(D).all()
    assert D[1, 2] > 0


def test_isotopes_and_stereochemistry_change_nothing():
    D = gm.WWLS().distances(["[2H]C([2H])O", "[H]/N=C/C", "[H][H]"], ["CO", "N=CC", "[H][H]"])
    assert_array_equal(D.diagonal(), 0)


def test_how_a_molecule_was_prepared_changes_nothing():
    phenol, kekulised = Chem.MolFromSmiles("Oc1ccccc1"), Chem.MolFromSmiles("Oc1ccccc1")
    Chem.Kekulize(kekulised, clearAromaticFlags=True)
    assert gm.as_graphs([Chem.AddHs(phenol), kekulised]) == gm.as_graphs([phenol]) * 2
    assert gm.as_graphs([Chem.AddHs(phenol)], "element")[0].labels.count("H") == 6


def test_options_are_never_ignored():
    for item in chain("C"), np.eye(2), [{(0, 1)}]:
        with pytest.raises(ValueError, match="no attribute 'element'"):
            gm.as_graphs([item], "element")


def test_smiles_go_straight_into_every_estimator():
    smiles = pd.Series([f"{'C' * n}{end}" for end in ("O", "N") for n in range(1, 9)])
    y = np.repeat(["alcohol", "amine"], 8)
    svc = make_pipeline(gm.WWLS(), SVC(kernel="precomputed", C=100))
    for model in svc, gm.KNeighborsGraphClassifier(), gm.GINClassifier(random_state=0):
        assert model.fit(smiles, y).predict(["CC(C)CCO", "CC(C)CCN"]).tolist() == [y[0], y[-1]]
    assert cross_val_score(svc, smiles, y, cv=4).mean() > 0.8
    columns = ColumnTransformer([("graph", gm.Nystroem(n_components=4), ["smiles"])])
    assert columns.fit_transform(pd.DataFrame({"smiles": smiles})).shape == (16, 4)
    assert gm.WWLS(h=0).match("CO", "CN").distance == 1


@pytest.mark.parametrize(
    "single", [GRAPHS[0], "CCO", Chem.MolFromSmiles("C"), np.eye(2), sparse.eye(2)]
    + [FORMS[form](GRAPHS[0]) for form in ("networkx", "igraph", "geometric", "grakel all")]
)  # fmt: skip
def test_a_single_graph_must_be_wrapped(single):
    with pytest.raises(TypeError, match="wrap a single one"):
        gm.WWLS().distances(single)


@pytest.mark.parametrize(
    ("item", "error", "message"),
    [
        ("C(C", ValueError, "not a valid SMILES"),
        ("C(C)(C)(C)(C)C", ValueError, "valence"),
        ("[C-120]", ValueError, "not a valid SMILES"),
        ("CC O", ValueError, "not a valid SMILES"),
        ("CCÖ", ValueError, "not a valid SMILES"),
        ("C\nC", ValueError, "not a valid SMILES"),
        ("", ValueError, "empty"),
        pytest.param("C" * 10_001, ValueError, "over 10,000 characters", id="long"),
        (None, ValueError, "missing"),
        (np.nan, ValueError, "missing"),
        (3, TypeError, "not int"),
        (np.ones((3, 2)), ValueError, "square"),
        (np.full((2, 2), np.nan), ValueError, "finite"),
        (sparse.coo_array((2_000_000, 2_000_000)), ValueError, "1,000,000"),
        ([(0, 1), (1, 2)], TypeError, r"Graph\(edges\)"),
        ([np.eye(2), {"0": "C", "1": "C"}], ValueError, "key '0'"),
        ([np.eye(2), {0: "C"}], ValueError, "1 labels for 2 nodes"),
        ([{(0, 1)}, {0: "C"}], ValueError, "node 1 has no label"),
        (nx.compose(chain("C").to_networkx(), nx.path_graph(2)), ValueError, r"label\[1\] is None"),
        (Data(x=torch.eye(2), edge_index=torch.tensor([[0], [2]])), ValueError, "node 2"),
        (Data(x=torch.eye(2), edge_index=torch.tensor([[0], [-1]])), ValueError, "node -1"),
        (Data(x=torch.eye(2), adj_t=torch.eye(2)), ValueError, "edge_index"),
    ],
)
def test_bad_graphs_are_named(item, error, message, capfd):
    with pytest.raises(error, match=rf"X\[600\]: .*{message}"):
        gm.WWLS().distances([np.eye(1)] * 600 + [item])
    assert "SMILES" not in capfd.readouterr().err


def test_optional_libraries_are_not_imported_until_needed_and_are_named_if_missing():
    run_script("""
        import sys, pytest
        gm.WWLS().distances([np.eye(2)]), gm.plot, gm.distributed, gm.read_graphs
        assert not {"rdkit", "networkx", "igraph", "torch", "matplotlib", "dask"} & set(sys.modules)
        sys.modules.update(dict.fromkeys(["rdkit", "networkx", "matplotlib", "distributed"]))
        for extra, call in {
            "chem": lambda: gm.as_graphs(["C"]),
            "networkx": chain("C").to_networkx,
            "plot": lambda: gm.plot.graph(chain("C")),
            "distributed": lambda: gm.distributed.distances(gm.WWLS(), []),
        }.items():
            with pytest.raises(ImportError, match=rf"graphmover\\[{extra}\\]"):
                call()
    """)
