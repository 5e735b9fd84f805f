"""Damaged files, and odd lines in long ones."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linkassess as la
from graphs import KINDS, edge_set, read_as, ring, skewed


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for kind in KINDS:
        for ending in (".csv", ".xlsx", ".parquet", ".graphml", ".net", ".mtx", ".konect"):
            ring(kind, ["a", "b c", "7", "Zoë"]).write(folder / f"{kind}{ending}")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


PIECES = st.binary(max_size=3) | st.sampled_from(
    [
        b"\n",
        b"\r",
        b" ",
        b'"',
        b",",
        b"%",
        b"-",
        b"0",
        b"1e3",
        b"99999999999999999999",
        b"\n*Matrix\n",
        b"\n*Arcslist\n",
        b"<node/>",
        b"&#0;",
        b"nan",
    ]
)


@pytest.mark.parametrize(
    "ending", [".csv", ".xlsx", ".parquet", ".graphml", ".net", ".mtx", ".konect"]
)
@settings(max_examples=150)
@given(
    kinds=st.tuples(*[st.sampled_from(list(KINDS))] * 2),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), PIECES), min_size=1, max_size=4),
    options=st.sampled_from(
        [{}, {}, {"min_weight": 1}, {"layout": "matrix"}, {"layout": "adjacency"}]
    ),
)
def test_a_damaged_file_gives_a_graph_or_one_line(samples, ending, kinds, edits, options):
    data = samples[kinds[0] + ending]
    for place, cut, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + cut :]
    message = ""
    try:
        read_as(kinds[1], io.BytesIO(data), **options).edges()
    except la.LinkAssessError as error:
        message = str(error)
    assert "\n" not in message


CELLS = st.sampled_from(
    ["1", "2", "3", "a", "b"] * 6
    + [
        "07",
        "0",
        "1234567",
        "12345678",
        "9" * 18,
        "9" * 19,
        '"',
        "-0",
        "0x1",
        "",
        " ",
        " a",
        '"a"',
        '"a',
        'a"',
        '"a,b"',
        '""',
        "#",
        "#a",
        "# a",
        "é",
        "\u00a0a",
        "\t",
    ]
)


@settings(max_examples=400)
@given(
    lines=st.lists(
        st.lists(CELLS, min_size=2, max_size=2) | st.lists(CELLS, max_size=3),
        min_size=1,
        max_size=3,
    ),
    sep=st.sampled_from([",", ";", "\t", " "]),
    ending=st.sampled_from(["\n", "\r\n", " \n"]),
    header=st.sampled_from(["", "source{}target\n", "Title\nu{}v\n"]),
)
def test_the_quick_way_reads_a_long_file_as_the_slow_way_does(lines, sep, ending, header):
    regular = [[str(n), str(n % 7)] for n in range(1, 12)]
    text = header.format(sep) + "".join(
        sep.join(line) + ending for line in [*regular, *lines, *regular]
    )

    def outcome():
        try:
            graph = la.read_bipartite(io.StringIO(text))
        except la.InputError as error:
            return str(error)
        return edge_set(graph), graph.reading

    with pytest.MonkeyPatch.context() as patch:
        for module in ("rows", "splitting"):
            patch.setattr(f"linkassess._reading.{module}.SAMPLE_LINES", 5)
        slow = outcome()
        patch.setattr("linkassess._reading.rows.HEAD_BYTES", len(header) + 30)
        assert outcome() == slow


def test_integers_of_every_length_are_read_across_the_parts_of_a_file(monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10 ** rng.integers(19, size=(60_000, 3))), columns=[*"uvw"])
    text = table.to_csv(index=False, lineterminator="\r\n").rstrip()
    monkeypatch.delattr("linkassess._reading.rows.regular_columns")
    graph = la.read_bipartite(io.StringIO(text), left="v", right="u", weight="w", min_weight=5)
    heavy = table[table["w"] >= 5]
    assert graph.edges().equals(la.BipartiteGraph.from_edges(heavy["v"], heavy["u"]).edges())
    assert (graph.reading.rows, graph.reading.light) == (60_000, 60_000 - len(heavy))


@pytest.mark.parametrize("prefix", ["", "user", "a user "])
def test_a_long_pajek_file_comes_back_and_its_mistake_has_a_line(prefix, tmp_path):
    ends = skewed(9000, 9000, 50_000).edges()
    graph = la.Graph.from_edges(
        *(prefix + ends[e].astype(str) if prefix else ends[e] for e in ends)
    )
    graph.write(path := tmp_path / "graph.net")
    assert la.read_graph(path).edges().equals(graph.edges())
    path.write_text(path.read_text() + "1 0\n")
    with pytest.raises(la.InputError, match=f"line {graph.n_nodes + graph.n_edges + 3}: '0' is"):
        la.read_graph(path)


@pytest.mark.parametrize("prefix", ["", "user "])
def test_a_large_file_takes_the_quick_way(prefix, tmp_path, monkeypatch):
    ends = skewed(9000, 9000, 150_000, kind="directed").edges()
    graph = la.DiGraph.from_edges(
        *(prefix + ends[end].astype(str) if prefix else ends[end] for end in ends)
    )
    graph.write(tmp_path / "graph.csv")
    monkeypatch.delattr("linkassess._reading.rows.Rows.read")
    assert la.read_graph(tmp_path / "graph.csv", directed=True).edges().equals(graph.edges())
