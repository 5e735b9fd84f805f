"""Every format: round trips, and the files of other programs."""

import io
from pathlib import Path

import igraph
import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from hypothesis import given

import linkassess as la
from graphs import KINDS, edge_set, from_pairs, graphs, read_as, ring

LABELS = {
    "text": [
        "NA",
        "null",
        "nan",
        "007",
        "7",
        "Zoë",
        "Smith, J.",
        "=SUM(A1)",
        "#N/A",
        "# a",
        'a "b"',
        "<&#34;>",
        "x\ny",
        "*Arcs",
        "a;b",
        "%",
    ],
    "integers": [-3, 0, 1, 5, 2**53, 2**53 + 1],
}
WITH_LABELS = [
    ".csv",
    ".tsv",
    ".txt",
    ".csv.gz",
    ".xlsx",
    ".parquet",
    ".graphml",
    ".graphml.xz",
    ".net",
    ".net.bz2",
]
NUMBERED = [".mtx", ".konect"]


def of_text(text, kind="undirected", **options):
    """In `text`, a slash between spaces ends a line."""
    return read_as(kind, io.StringIO(text.replace(" / ", "\n")), **options)


def labels_of(graph):
    return [side.tolist() for side in graph._labels]


@pytest.mark.parametrize("ending", WITH_LABELS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_and_isolated_nodes_survive(labels, kind, ending, tmp_path, caplog):
    graph, path = ring(kind, labels), tmp_path / f"graph{ending}"
    graph.write(path)
    found = read_as(kind, path)
    assert edge_set(found) == edge_set(graph)
    if found.reading.format == "text":
        assert "are left out" in caplog.text
    else:
        assert (labels_of(found), caplog.text) == (labels_of(graph), "")


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_a_matrix_survives(labels, kind, ending, tmp_path):
    graph, path = ring(kind, labels), tmp_path / f"graph{ending}"
    graph.write(path, layout="matrix")
    found = read_as(kind, path, layout="matrix")
    assert (edge_set(found), labels_of(found)) == (edge_set(graph), labels_of(graph))


@pytest.mark.parametrize("ending", [*NUMBERED, ".parquet", ".graphml", ".net"])
@given(graph=graphs(9, KINDS))
def test_any_graph_survives_a_pipe(graph, ending, tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / f"graph{ending}"
    graph.write(path)
    found = read_as(graph._kind, io.BytesIO(path.read_bytes()))
    assert np.array_equal(found.to_scipy().toarray(), graph.to_scipy().toarray())


@pytest.mark.parametrize("ending", [*NUMBERED, ".parquet", ".graphml", ".net"])
def test_an_undirected_file_leads_both_ways(ending, tmp_path):
    from_pairs([(1, 2)], "undirected").write(tmp_path / f"graph{ending}")
    assert edge_set(la.read_graph(tmp_path / f"graph{ending}", directed=True)) == {(1, 2), (2, 1)}


@pytest.mark.parametrize("ending", NUMBERED)
def test_lost_labels_are_reported(ending, tmp_path, caplog):
    from_pairs(["ab"]).write(tmp_path / f"graph{ending}")
    assert "holds no labels" in caplog.text


def test_other_programs_read_what_we_write(tmp_path):
    graph = la.BipartiteGraph.from_edges(["a", "=1+1", "a"], ["x", "x", "y"], left_nodes=["z"])
    for ending in (".graphml", ".net", ".mtx", ".xlsx", ".parquet"):
        graph.write(tmp_path / f"g{ending}")
    others = [
        la.BipartiteGraph.from_networkx(networkx.read_graphml(tmp_path / "g.graphml")),
        la.BipartiteGraph.from_igraph(igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))),
        la.BipartiteGraph.from_igraph(igraph.Graph.Read_Pajek(str(tmp_path / "g.net"))),
    ]
    assert all((edge_set(other), other.n_left) == (edge_set(graph), 3) for other in others)
    assert np.array_equal(scipy.io.mmread(tmp_path / "g.mtx").toarray(), graph.to_scipy().toarray())
    assert (
        pd.read_parquet(tmp_path / "g.parquet").to_numpy().tolist()
        == graph.edges().to_numpy().tolist()
    )
    cell = openpyxl.load_workbook(tmp_path / "g.xlsx")["edges"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("kind", KINDS)
def test_we_read_what_other_programs_write(kind, tmp_path):
    graph = ring(kind, ["a b", "c", "d", "Zoë", "alone"])
    graph.to_igraph().write_graphml(str(tmp_path / "igraph.graphml"))
    graph.to_igraph().write_pajek(str(tmp_path / "igraph.net"))
    if kind != "bipartite":
        networkx.write_graphml(graph.to_networkx(), tmp_path / "networkx.graphml")
        networkx.write_pajek(graph.to_networkx(), tmp_path / "networkx.net")
    for path in tmp_path.iterdir():
        found = read_as(kind, path)
        assert (edge_set(found), labels_of(found)) == (edge_set(graph), labels_of(graph)), path.name
    for matrix in (graph.to_scipy(), graph.to_scipy().toarray() / 2):
        scipy.io.mmwrite(tmp_path / "scipy.mtx", matrix)
        assert (read_as(kind, tmp_path / "scipy.mtx").to_scipy() != graph.to_scipy()).nnz == 0


GRAPHML = (
    '<graphml><key id="w" for="edge" attr.name="weight"><default>5</default></key>'
    '<graph edgedefault="undirected">{}</graph></graphml>'
)
MARKET = "%%MatrixMarket matrix coordinate"


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("%MatrixMarket matrix coordinate pattern symmetric  / % note / 3 3 1 / 2 1", {}, {(1, 2)}),
        (f"{MARKET} real general / 3 3 3 / 1 2 0.0 / 2 3 0.5 / 1 3 2", {"min_weight": 1}, {(1, 3)}),
        ("% sym positive / % 2 3 3 / 1 2 7 / 3 2 1", {"weight": 2, "min_weight": 2}, {(1, 2)}),
        ("% asym unweighted / 2 1", {"kind": "directed"}, {(2, 1)}),
        (
            "% note / *Network n / *vertices 3 / *edgeslist / 1 2 3 / %note / 2 1",
            {},
            {(1, 2), (1, 3)},
        ),
        (
            '*Vertices 3 / 1 "a" / 2 "a" / 3 b / *Arcs / 1 2 / *Edges / 2 3',
            {"kind": "directed"},
            {("a (1)", "a (2)"), ("a (2)", "b"), ("b", "a (2)")},
        ),
        ("*Vertices 3 1 / *Matrix / 0 / 2", {"kind": "bipartite"}, {(1, 3)}),
        ("*Vertices 3 1 / *Edges / 2 1 5 / 1 3", {"kind": "bipartite", "min_weight": 2}, {(1, 2)}),
        (
            GRAPHML.format(
                '<edge source="b" target="a"/>'
                '<edge source="a" target="c"><data key="w">1</data></edge>'
            ),
            {"min_weight": 2},
            {("a", "b")},
        ),
        (
            GRAPHML.format('<edge source="2" target="1" directed="true"/>'),
            {"kind": "directed"},
            {(2, 1)},
        ),
        (
            ",b,a,c / a,1,0,0 / b,0,0,1 / c,0,0,0",
            {"layout": "matrix", "kind": "directed"},
            {("a", "b"), ("b", "c")},
        ),
        ("a,b / 0,1 / 1,0", {"layout": "matrix"}, {("a", "b")}),
        (
            GRAPHML.format(
                '<node id="n0"><data key="d"><NodeLabel>Ann </NodeLabel></data></node>'
                '<node id="n1"><data key="label">Bo</data></node><edge source="n0" target="n1"/>'
            ),
            {},
            {("Ann", "Bo")},
        ),
        ("a b c / b / d a", {"layout": "adjacency"}, {("a", "b"), ("a", "c"), ("a", "d")}),
    ],
)
def test_dialects(text, options, edges):
    assert edge_set(of_text(text, **options)) == edges


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_graphml_in_the_encoding_that_it_declares(encoding, tmp_path):
    (path := tmp_path / "graph.graphml").write_text(
        f'''<?xml version="1.0" encoding="{encoding}"?><g:graphml xmlns:g="urn:g"><g:graph>
        <g:node id="n0"><g:data key="name">é &amp; &#x41;<![CDATA[<b>]]></g:data>
        <g:graph><g:node id="n1"><g:data key="name">ü</g:data></g:node></g:graph></g:node>
        <g:edge source="n&#48;" target='n1'/></g:graph></g:graphml>''',
        encoding,
    )
    assert edge_set(la.read_graph(path)) == {("é & A<b>", "ü")}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (f"{MARKET} pattern general / 2 3 1 / 1 1", {}, "two sides; use read_bipartite"),
        (f"{MARKET} pattern general / 2 2 2 / 1 2", {}, "not readable as Matrix Market"),
        (f"{MARKET} pattern general / 2 2 99999999999 / 1 2", {}, "too short"),
        (f"{MARKET} pattern general / 99999999999 2 1 / 1 2", {}, "number of nodes"),
        (f"{MARKET} real general / 2 2 1 / 1 2 -1", {}, "-1 in row 1, column 2 is negative"),
        (f"{MARKET} real general / 2 2 1 / 1 2 1", {"sep": ","}, "sep does not apply"),
        ("% bip unweighted / 1 1", {}, "two sides"),
        ("% sym unweighted / 1 2", {"kind": "bipartite"}, "no sides; use read_graph"),
        ("*Vertices 2 / *Edges / 1 2 / 1 3", {}, "line 4: '3' is not a vertex from 1 to 2"),
        (
            "*Vertices 3 1 / *Edges / 2 3",
            {"kind": "bipartite"},
            r"edge \(2, 3\) lies within the right",
        ),
        ("*Vertices 2 / *Partition x / 1", {}, "line 2: .partition is not part of one network"),
        ("*Vertices 99999999999", {}, "number of nodes"),
        (GRAPHML.format('<edge source="a"/>'), {}, "line 1: an element has no 'target'"),
        (GRAPHML.format("").removesuffix("</graph></graphml>"), {}, "ends within an element"),
        (GRAPHML.format(' / <node id="a"></edge>'), {}, "line 2: .*edge"),
        (GRAPHML.format('<node id="&b;"/>'), {}, "line 1: .*entity"),
        (GRAPHML.format("</graph><graph>"), {}, "more than one graph"),
        (GRAPHML.format("<hyperedge/>"), {}, "hyperedge"),
        (GRAPHML.format('<edge source="a" target="b"/>'), {"kind": "bipartite"}, "never guessed"),
        (
            GRAPHML.format('<edge source="a" target="b"/>'),
            {"weight": "x"},
            "no edge has the attribute 'x'",
        ),
        ('<?xml version="1.0"?><gexf/>', {}, "holds <gexf>"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><graphml/>', {}, "entities"),
        (",x,y / a,1,0 / b,0,1", {"layout": "matrix"}, "'x' has no row"),
        ("s,a,b,c,d,e / x,0,1,0,3,0 / y,1,0,0,0,2", {"kind": "bipartite"}, 'layout="matrix"'),
    ],
)
def test_a_problem_is_named_in_one_line(text, options, message):
    with pytest.raises(la.InputError, match=message) as caught:
        of_text(text, **options)
    assert "\n" not in str(caught.value)


def test_parquet_columns_keep_their_types(tmp_path):
    table = pd.DataFrame(
        {"Stars": [5, 1, 4], "user": pd.Categorical(["7", "8", "007"]), "film": [1, 2, 2]}
    )
    table.to_parquet(path := tmp_path / "ratings.parquet")
    graph = la.read_bipartite(path, left="film", right="user", weight="stars", min_weight=4)
    assert edge_set(graph) == {(1, "7"), (2, "007")}
    assert la.read_bipartite(path).reading.ignored_columns == ("film",)
    table.assign(film=[1, None, 2]).to_parquet(path)
    with pytest.raises(la.InputError, match="row 2: the left column is empty"):
        la.read_bipartite(path, left="film")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"u": [1], "i": [2], "w": [3]}).set_index("u"), "it has an index"),
        (pd.DataFrame(np.eye(3)).rename(columns=str), "looks like a matrix"),
        (pd.DataFrame({"source": [1], "target": ["2"]}), "one end is text"),
    ],
)
def test_a_parquet_file_that_may_mean_something_else_is_refused(table, message):
    with pytest.raises(la.InputError, match=message):
        la.read_graph(io.BytesIO(table.to_parquet()))


def test_a_formula_with_no_value_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([1, "=1+1"])
    book.save(tmp_path / "formula.xlsx")
    with pytest.raises(la.InputError, match="no saved value"):
        la.read_bipartite(tmp_path / "formula.xlsx", layout="matrix")


def test_a_sheet_is_read_as_people_lay_it_out(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "survey.xlsx"
    for row in [
        [None, "Survey 2020"],
        [],
        [None, "species", "north", 7.0],
        [None, "ant", 2, None],
        [None, "bee"],
        [None, "# 3", True, 0.5],
    ]:
        book.active.append(row)
    book.create_sheet("notes").append(["Read me"])
    book.save(path)
    graph = la.read_bipartite(path, layout="matrix")
    assert (edge_set(graph), graph.n_left) == (
        {("ant", "north"), ("# 3", "north"), ("# 3", "7")},
        3,
    )
    book.create_sheet("Pairs").append([1, 2])
    book.save(path)
    with pytest.raises(la.InputError, match="'Sheet', 'notes', 'Pairs'; say with sheet"):
        la.read_graph(path)
    assert (
        edge_set(la.read_graph(path, sheet="pairs"))
        == edge_set(la.read_graph(path, sheet=2))
        == {(1, 2)}
    )


@pytest.mark.parametrize(
    ("labels", "name", "message"),
    [
        ([1, "1"], "g.graphml", "same node"),
        (["a", " a"], "g.csv", "same node"),
        (["", "a"], "g.csv", "would be lost"),
        (["a\x01", "b"], "g.xlsx", "cannot hold"),
        ([1, "a"], "g.parquet", "one type"),
        ([1, 2], "g.doc", "must end in"),
        ([1, 2], "absent/g.csv", "No such file"),
    ],
)
def test_a_refused_write_leaves_no_file(labels, name, message, tmp_path):
    with pytest.raises(la.LinkAssessError, match=message):
        from_pairs([labels], "undirected").write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_nothing_is_written_over_the_input(tmp_path):
    path, link = tmp_path / "ratings.csv", tmp_path / "link.csv"
    path.write_text(text := "1,2,5\n3,4,1\n")
    link.symlink_to(path)
    graph = la.read_bipartite(path)
    for write in (graph.write, la.randomize(graph).write, la.assess(graph).save):
        with pytest.raises(la.InputError, match="overwrite an input"):
            write(link)
    assert path.read_text() == text


def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupted(file, *_parts):
        file.write(b"1,")
        raise KeyboardInterrupt

    (path := tmp_path / "graph.csv").write_text("old")
    monkeypatch.setattr("linkassess._formats.text.write_lines", interrupted)
    with pytest.raises(KeyboardInterrupt):
        from_pairs([(1, 2)], "undirected").write(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_parquet_metadata_of_version_1_keeps_opening():
    graph = la.read_bipartite(Path(__file__).with_name("stored") / "graph-1.parquet")
    assert (edge_set(graph), labels_of(graph)) == ({("a", 1), ("b", 1)}, [["a", "b", "z"], [1, 9]])
