import re
import shutil
import zipfile

import pytest

import graphmover as gm

TOY = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "0\n0\n1\n0\n2\n3\n",
    "edge_labels": "5\n5\n6\n6\n5\n5\n",
    "node_attributes": "0.5, 1.0\n1.5, 2.0\n2.5, 3.0\n3.5, 4.0\n4.5, 5.0\n5.5, 6.0\n",
}
GRAPHS = [
    gm.Graph(
        [(0, 1), (1, 2)], [0, 0, 1], edge_labels=[5, 6], features=[[0.5, 1], [1.5, 2], [2.5, 3]]
    ),
    gm.Graph([(0, 1)], [0, 2], edge_labels=[5], features=[[3.5, 4], [4.5, 5]]),
    gm.Graph([], [3], edge_labels=[], features=[[5.5, 6]]),
]


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for part, text in files.items():
        if text is not None:
            (folder / f"TOY_{part}.txt").write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: text.rstrip(),
        lambda text: text + "\n \n",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\n,\n"),
        lambda text: text.replace(", ", "\t"),
        lambda text: text.replace(", ", " "),
        lambda text: text.replace(", ", ";").replace(".", ","),
        lambda text: re.sub(r"[-\d.]+", r'"\g<0>"', text),
        lambda text: "Exported on 2 May\n\nnode_1, node_2\n" + text,
    ],
)
def test_files_as_people_save_them(tmp_path, resave):
    data = gm.read_tu(write(tmp_path / "renamed", {k: resave(v) for k, v in TOY.items()}))
    assert (data.graphs, data.target.tolist(), data.name) == (GRAPHS, [1, -1, 1], "TOY")


def test_zips_nested_folders_and_letter_case(tmp_path):
    folder = write(tmp_path / "TOY" / "raw", TOY)
    (folder / "TOY_A.txt").rename(folder / "toy_a.TXT")
    (folder / "._TOY_graph_indicator.txt").write_bytes(b"\0\5")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "TOY")
    assert gm.read_tu(tmp_path / "TOY").graphs == gm.read_tu(archive).graphs == GRAPHS


def test_gaps_and_an_unsorted_indicator(tmp_path):
    files = {
        "A": "1, 3\n",
        "graph_indicator": "4\n2\n4\n",
        "node_labels": "7\n8\n9\n",
        "graph_labels": "10\n20\n30\n40\n",
    }
    data = gm.read_tu(write(tmp_path, files))
    empty = gm.Graph([], [])
    assert data.graphs == [empty, gm.Graph([], [8]), empty, gm.Graph([(0, 1)], [7, 9])]
    assert data.target.tolist() == [10, 20, 30, 40]


def test_repeated_and_one_way_arcs_tuple_labels_and_regression(tmp_path):
    files = {
        "A": "1, 2\n1, 2\n3, 2\n3, 3\n",
        "graph_indicator": "1\n1\n1\n",
        "node_labels": "0, 1\n1, 0\n0, 1\n",
        "graph_attributes": "2.5\n",
    }
    data = gm.read_tu(write(tmp_path, files))
    assert data.graphs == [gm.Graph([(0, 1), (1, 2), (2, 2)], [(0, 1), (1, 0), (0, 1)])]
    assert data.target.tolist() == [2.5]


def test_no_edges_and_no_target(tmp_path):
    data = gm.read_tu(write(tmp_path, {"A": "", "graph_indicator": "1\n1\n"}))
    assert (data.graphs, data.target) == ([gm.Graph(n_nodes=2)], None)


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("A", "1, 2\n\n3, 4\n", "line 3: the edge from node 3 joins two graphs"),
        ("A", "1, 2\n1, 7\n", "line 2: node 7 is not among nodes 1 to 6"),
        ("A", "0, 1\n", "line 1: node 0 is not"),
        ("A", "1, 2\n2\n", "line 2: it has 1 values, not 2"),
        ("A", "1, 2, 3\n", "line 1: it has 3 values, not 2"),
        ("A", "1, 2\n, 2, 1\n", "line 2: it has an empty cell"),
        ("A", "1-2\n2, 3\n", "line 1: '1-2' is not a number"),
        ("A", "(1, 2)\n2, 3\n", "line 1: '(1' is not a number"),
        ("A", "x, 2\n", "line 1: 'x' is not a number"),
        ("A", "1, 2.5\n", "line 1: 2.5 is not an integer"),
        ("graph_indicator", "1\n0\n", "line 2: graph ids start at 1"),
        ("graph_indicator", "1\n99999999999\n", "line 2: graph id 99999999999 would leave"),
        ("graph_indicator", "", "line 1: it lists no nodes"),
        ("node_labels", "0\n0\n", "line 3: it has 2 rows for 6 nodes"),
        ("node_labels", "0\n" * 7, "line 7: it has 7 rows for 6 nodes"),
        ("node_labels", "C\n" * 6, "line 1: the file has text, but no rows of numbers"),
        ("graph_labels", "1\n", "line 2: it has 1 rows for 3 graphs"),
        ("graph_labels", "1\n" * 4, "line 4: it has 4 rows for 3 graphs"),
        ("edge_labels", "5\n4\n6\n6\n5\n5\n", "line 2: 4 is not the label that this edge has"),
        ("node_attributes", "1\n2\nnan\n4\n5\n6\n", "line 3: an attribute is nan"),
    ],
)
def test_errors_name_the_file_and_the_line(tmp_path, part, text, message):
    with pytest.raises(ValueError, match=re.escape(f"TOY_{part}.txt, {message}")):
        gm.read_tu(write(tmp_path, TOY | {part: text}))


def test_paths_that_hold_no_single_dataset(tmp_path):
    with pytest.raises(FileNotFoundError):
        gm.read_tu(tmp_path / "missing")
    with pytest.raises(ValueError, match="not a TU dataset"):
        gm.read_tu(tmp_path)
    with pytest.raises(ValueError, match=r"has no TOY_A\.txt"):
        gm.read_tu(write(tmp_path / "one", TOY | {"A": None}))
    with pytest.raises(ValueError, match="several datasets"):
        gm.read_tu(write(tmp_path / "two", TOY).parent)
    with pytest.raises(ValueError, match="neither a folder nor a whole archive"):
        gm.read_tu(tmp_path / "two" / "TOY_A.txt")
    (tmp_path / "two" / "TOY_A.txt").write_text(TOY["A"], encoding="utf-16")
    with pytest.raises(ValueError, match=r"TOY_A\.txt is not UTF-8"):
        gm.read_tu(tmp_path / "two")


def test_a_member_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("TOY_graph_indicator.txt", "1\n")
        archive.filelist[0].file_size = 2**50
    with pytest.raises(ValueError, match=r"TOY_graph_indicator\.txt holds over 4 GB"):
        gm.read_tu(tmp_path / "large.zip")


@pytest.mark.parametrize(
    "name",
    [
        *["MUTAG", "PTC_MR", "PTC_FM", "BZR", "ENZYMES", "PROTEINS", "NCI1", "IMDB-BINARY"],
        *["IMDB-MULTI", "Fingerprint", "Cuneiform", "FIRSTMM_DB", "Tox21_AHR"],
    ],
)
def test_real_datasets_equal_a_plain_reading(data_home, real, name):
    with zipfile.ZipFile(data_home / f"{name}.zip") as archive:

        def rows(part):
            lines = archive.read(f"{name}/{name}_{part}.txt").splitlines()
            return [tuple(map(int, line.split(b","))) for line in lines]

        arcs, owners, target = rows("A"), rows("graph_indicator"), rows("graph_labels")
    data, edges, nodes = real(name), set(), []
    for number, graph in enumerate(data.graphs, start=1):
        edges.update(map(tuple, (graph.edges + len(nodes) + 1).tolist()))
        nodes += [(number,)] * graph.n_nodes
    assert nodes == owners
    assert edges == {tuple(sorted(arc)) for arc in arcs}
    assert [(value,) for value in data.target.tolist()] == target
