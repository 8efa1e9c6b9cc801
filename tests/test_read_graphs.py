import gzip
import tarfile

import igraph
import networkx as nx
import numpy as np
import pytest
from helpers import chain
from numpy.testing import assert_array_equal
from rdkit import Chem

import graphmover as gm

SMILES, Y = ["CCO", "c1ccccc1", "CC#N"], [1.5, -2.25, 3]
MOLECULES = gm.as_graphs(SMILES)
CLEAN = "name,smiles,y\nethanol,CCO,1.5\nbenzene,c1ccccc1,-2.25\nnitrile,CC#N,3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return write


TABLES = {
    "clean.csv": CLEAN,
    "zipped.CSV.gz": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "tabs.csv": CLEAN.replace(",", "\t").replace(".", ","),
    "semicolons.csv": SEMICOLONS,
    "hint.csv": "sep=;\n" + SEMICOLONS.replace("name", "name, as sold, or code"),
    "windows.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mac.txt": CLEAN.replace("\n", "\r").rstrip(),
    "case.csv": CLEAN.replace("smiles,y", " Canonical_SMILES , Y"),
    "gaps.csv": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title.csv": 'SMILES and "yields,,\nRun 4\n\n' + CLEAN,
    "trailing.csv": CLEAN.replace("5\n", "5,\n"),
    "quoted.csv": CLEAN.replace("ethanol", '"ethanol,\n95%"'),
    "spaces.txt": CLEAN.replace(",", " "),
    "commas.smi": CLEAN,
    "header.smi": "# Solvents\nSMILES y Name\nCCO  1.5 ethyl alcohol\nc1ccccc1 -2.25 b\nCC#N 3 c\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(write, name):
    data = gm.read_graphs(write(name, TABLES[name]), target="y")
    assert (data.graphs, data.target.tolist(), data.name) == (MOLECULES, Y, name.split(".")[0])


def test_without_a_header_columns_go_by_position(write):
    path = write("a.smi", "CCO 1.5\n\nc1ccccc1 -2.25\nCC#N 3")
    assert (gm.read_graphs(path).graphs, gm.read_graphs(path).target) == (MOLECULES, None)
    assert gm.read_graphs(path, target=1).target.tolist() == Y
    path = write("a.smi", "CCO ethyl alcohol 1\nc1ccccc1 no_smiles 0\nCC#N CN 1")
    assert gm.read_graphs(path).graphs == MOLECULES
    with pytest.raises(ValueError, match="line 2: its columns differ"):
        gm.read_graphs(path, target=2)
    path = write("a.csv", CLEAN.partition("\n")[2])
    assert gm.read_graphs(path, target=2, smiles=1).target.tolist() == Y


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("0 1 -1", np.array([0, 1, -1])),
        ("1  NA", np.array([1, np.nan, np.nan])),
        ("active ACTIVE 2b", np.array(["active", "active", "2b"])),
        ("1,250 2,5 1e3", np.array([1.25, 2.5, 1000])),
    ],
)
def test_targets_keep_their_kind(write, cells, expected):
    rows = "".join(f"{s};{cell}\n" for s, cell in zip(SMILES, cells.split(" "), strict=True))
    path = write("a.csv", "smiles;Target\n" + rows)
    assert_array_equal(gm.read_graphs(path).target, expected, strict=True)
    assert gm.read_graphs(path, ["target"]).target.shape == (3, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("CC#N", "CC#"), "line 4: 'CC#' is not a valid SMILES"),
        ("SMILES of solvents\n" + CLEAN.replace("CCO", "C(C"), "line 3: .* not a valid SMILES"),
        (CLEAN.replace("CC#N", ""), "line 4: the SMILES is empty"),
        (CLEAN.replace("1.5", "1,5"), "line 2: it has 4 cells, but the header 3"),
        (CLEAN.replace("1.5", ">10"), "line 2: .*'>10', which is not a plain number"),
        (CLEAN.replace("1.5", '"1,500"'), "line 2: .* decimals or thousands"),
        (CLEAN.replace("benzene", '"benzene'), "line 3: check its quotation marks"),
        (CLEAN.replace("smiles", "mol"), "no column named 'SMILES'"),
        (CLEAN.replace(",y", ",z"), r"no 'y' among \['name', 'smiles', 'z'\]"),
        (CLEAN.replace("name", "y"), "could be any of"),
        ("smiles_a,smiles_b,y\nC,N,1\n", "choose one with smiles="),
        ("smiles,y\nC,a\nN,\n", "line 3: its 'y' is missing"),
        ("smiles,y\nC,a\nN,NA\n", "line 3: its 'y' is missing"),
        ("smiles,y\nC,n.d.\nC,n.d.\nN,5.2\n", "line 2: .* not a plain number"),
        ("smiles,y\nC1CC,1\nCCN,0\nsmiles,y\nCC,1\n", "line 2: .* not a valid SMILES"),
        ("smiles_a,smiles_b,y\nC1,N,1\nC,N,1\n", "choose one with smiles="),
        ('smiles\nC\n""\nN\n', "line 3: the SMILES is empty"),
        ("smiles,y\nInvalid SMILES,1\nCCO,2\n", "line 2: 'Invalid SMILES' is not"),
        ("Canonical_SMILES,y\nbad,1\nno smiles,0\nCCO,2\n", "line 2: 'bad' is not"),
        ("smiles,y\n", "holds no graphs"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_tables_name_the_cause(write, content, message):
    with pytest.raises(ValueError, match=rf"a\.csv.*{message}"):
        gm.read_graphs(write("a.csv", content), target="y")


def sdf():
    blocks = (Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles(s))) for s in SMILES)
    return "".join(
        f"{b}> <Y>\n{y}\n\n> <by>\nMüller\n\n$$$$\n" for b, y in zip(blocks, Y, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.sdf", sdf()),
        ("a.SDF.gz", sdf() + "\n\n"),
        ("a.sdf", "\ufeff" + sdf().replace("\n", "\r\n")),
        ("a.sdf", sdf().encode("latin-1")),
    ],
    ids=range(4),
)
def test_sdf(write, name, content):
    data = gm.read_graphs(write(name, content), target="y")
    assert (data.graphs, data.target.tolist()) == (MOLECULES, Y)


@pytest.mark.parametrize(
    "content", [sdf().replace(" N ", " Qq"), sdf()[:-200]], ids=["atom", "cut"]
)
def test_a_bad_record_is_named(write, content):
    with pytest.raises(ValueError, match=r"a\.sdf, record 3"):
        gm.read_graphs(write("a.sdf", content))


def test_records_that_run_together_are_not_dropped(write):
    with pytest.raises(ValueError, match="3 molecules in 2 records"):
        gm.read_graphs(write("a.sdf", sdf().replace("\n\n$$$$", "\n$$$$", 1)))


GML = """Creator "someone"
graph
[
  kind "alcohol"
  node [ id 7 label "C" ]
  node [ id 3 label "C" ]
  node [ id 12 label "Ö" ]
  edge [ source 3 target 7 ]
  edge [ source 7 target 3 ]
  edge [ source 12 target 3 ]
]
"""


def test_a_folder_of_gml_in_natural_order(write):
    write("set/g10.GML.gz", GML.replace("Ö", "N").replace("alcohol", "amine"))
    write("set/README.md", "Two molecules.")
    write("set/._g2.gml", b"\0")
    data = gm.read_graphs(write("set/g2.gml", "\ufeff" + GML).parent, target="Kind")
    assert data.graphs == [chain("CCÖ"), chain("CCN")]
    assert (data.target.tolist(), data.name) == (["alcohol", "amine"], "set")


def test_files_that_networkx_and_igraph_write(tmp_path):
    graph = chain("CCO", edge_labels=["a", "b"], directed=True)
    nx.write_graphml(graph.to_networkx(), tmp_path / "a.graphml")
    written = igraph.Graph.from_networkx(graph.to_networkx())
    del written.vs["_nx_name"]
    written.write_graphml(str(tmp_path / "b.graphml"))
    written.write_gml(str(tmp_path / "c.gml"))
    assert gm.read_graphs(tmp_path).graphs == [graph] * 3
    nx.write_gml(nx.path_graph(3), tmp_path / "d.gml")  # Its labels are only the nodes' numbers.
    assert gm.read_graphs(tmp_path / "d.gml").graphs == [gm.Graph([(0, 1), (1, 2)])]
    nx.write_gml(nx.Graph([(2, 0), (0, 1)]), tmp_path / "e.gml")
    with pytest.raises(ValueError, match="may be the nodes' names"):
        gm.read_graphs(tmp_path / "e.gml")


def test_graphml_with_defaults_and_several_graphs(write):
    one = '<graph><node id="a"/><node id="b"><data key="k">O</data></node>'
    one += '<edge source="a" target="b"/></graph>'
    key = '<key id="k" for="node" attr.name="atom" attr.type="string"><default>C</default></key>'
    path = write("a.graphml", f"<graphml>{key}{one}{one}</graphml>")
    assert gm.read_graphs(path, node_label="atom").graphs == [chain("CO")] * 2
    with pytest.raises(ValueError, match=r"graph 1: .*'atom'.*node_label="):
        gm.read_graphs(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gml", GML[:-20], "not valid GML"),
        ("a.gml", GML.replace("source 12", "source 13"), "not valid GML"),
        pytest.param("a.gml", "graph [ " + "a [ " * 5000, "not valid GML", id="deep"),
        ("a.graphml", "<graphml><graph>", "not valid GraphML"),
        ("a.graphml", "<html/>", "holds no graphs"),
        ("a.smi", "C1CC smiles_1\nCCO smiles_2\n", "line 1: 'C1CC' is not"),
        ("a.xlsx", "", "suffix must be"),
        ("a.csv.GZ", "smiles", "not a whole gzip file"),
    ],
)
def test_bad_files(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        gm.read_graphs(write(name, content))


def test_tu_gzipped_or_in_a_tar_archive(write, tmp_path):
    parts = {"A": "1, 2\n", "graph_indicator": "1\n1\n", "node_labels": "4\n5\n"}
    for part, text in parts.items():
        folder = write(f"tu/X_{part}.txt.gz", text).parent
    with tarfile.open(tmp_path / "x.tgz", "w:gz") as archive:
        archive.add(folder, "tu")
    for path in folder, tmp_path / "x.tgz":
        assert gm.read_graphs(path).graphs == [chain([4, 5])]
    assert gm.read_graphs(folder, node_label="degree").graphs == [gm.Graph([(0, 1)])]
    with pytest.raises(ValueError, match="no names to choose"):
        gm.read_graphs(folder, target="y")
