"""To and from other libraries' columns, matrices and graphs."""

import igraph
import networkx
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest
from hypothesis import given
from scipy import sparse

import linkassess as la
from graphs import KINDS, edge_set, from_pairs, graphs

COLUMNS = {
    "pandas": pd.Series,
    "categorical": pd.Categorical,
    "nullable": lambda values: pd.Series(values).convert_dtypes(),
    "numpy": np.array,
    "arrow": pa.array,
    "chunked": lambda values: pa.chunked_array([values[:1], values[1:]]),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
    "polars": polars.Series,
    "polars categorical": lambda values: polars.Series(
        values, dtype=polars.Categorical if isinstance(values[0], str) else polars.UInt64
    ),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
@pytest.mark.parametrize("labels", [["007", "Zoë", "NA"], [2**53 + 1, 2**53, 1], [3, 1, 2]])
def test_columns_of_any_library(column, labels):
    a, b, c = labels
    graph = la.DiGraph.from_edges(column([a, b, a]), column([b, c, b]))
    assert (edge_set(graph), graph.n_nodes) == ({(a, b), (b, c)}, 3)


@pytest.mark.parametrize("column", [pa.array, polars.Series])
def test_a_missing_value_is_named(column):
    with pytest.raises(la.InputError, match="targets has a missing value at position 1"):
        la.Graph.from_edges([1, 2], column([3, None]))


def test_a_graph_is_a_table_to_arrow_and_polars():
    graph = from_pairs([("a", 1), ("b", 1)])
    expected = {"source": ["a", "b"], "target": [1, 1]}
    assert (
        pa.table(graph).to_pydict() == polars.DataFrame(graph).to_dict(as_series=False) == expected
    )


@given(graphs(9, KINDS))
def test_round_trips_keep_every_node(graph):
    kind = type(graph)
    for found in (
        kind.from_networkx(graph.to_networkx()),
        kind.from_igraph(graph.to_igraph()),
        kind.from_matrix(graph.to_scipy()),
    ):
        assert found.edges().equals(graph.edges())
        assert [side.tolist() for side in found._labels] == [
            side.tolist() for side in graph._labels
        ]


def test_each_side_keeps_the_type_of_its_labels():
    graph = from_pairs([("a", 2**60), (("t", 1), 1)])
    for found in (graph.from_networkx(graph.to_networkx()), graph.from_igraph(graph.to_igraph())):
        assert edge_set(found) == edge_set(graph)
        assert found.labels("right").dtype == np.int64


def test_the_libraries_own_two_mode_graphs():
    women = la.BipartiteGraph.from_networkx(networkx.davis_southern_women_graph())
    assert (women.n_left, women.n_right, women.n_edges) == (18, 14, 89)
    assert la.BipartiteGraph.from_igraph(igraph.Graph.Full_Bipartite(2, 3)).n_edges == 6


def test_multigraphs_become_simple_and_undirected_edges_lead_both_ways():
    multi = networkx.MultiGraph([(1, 2), (2, 1), (2, 2)])
    assert edge_set(la.Graph.from_networkx(multi)) == {(1, 2)}
    assert edge_set(la.DiGraph.from_networkx(multi)) == {(1, 2), (2, 1)}


@pytest.mark.parametrize(
    "matrix",
    [
        np.array([[0, 1], [0, 0]], np.float16),
        np.array([[0, 1], [0, 0]], ">i4"),
        sparse.lil_matrix([[0, 1], [0, 0]]),
        pd.DataFrame([[1, 0], [0, 0]], columns=[1, 0]).set_axis([0, 1]),
    ],
)
def test_square_matrices(matrix):
    assert edge_set(la.DiGraph.from_matrix(matrix)) == {(0, 1)}


def test_a_polars_table_names_its_columns():
    table = polars.DataFrame({"a": [0, 0], "b": [1, 0]})
    assert edge_set(la.DiGraph.from_matrix(table)) == {("a", "b")}


def with_inner_edge():
    graph = networkx.complete_bipartite_graph(2, 2)
    graph.add_edge(2, 3)
    return graph


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: la.BipartiteGraph.from_networkx(with_inner_edge()),
            r"edge \(2, 3\) lies within the right",
        ),
        (
            lambda: la.BipartiteGraph.from_igraph(
                igraph.Graph([(0, 1)], vertex_attrs={"type": [0, 0], "name": ["a", "b"]})
            ),
            r"edge \('a', 'b'\) lies within the left",
        ),
        (lambda: la.BipartiteGraph.from_networkx(networkx.path_graph(3)), "never guessed"),
        (
            lambda: la.Graph.from_igraph(igraph.Graph(2, vertex_attrs={"name": ["a", "a"]})),
            "two nodes .* 'a'",
        ),
        (lambda: la.Graph.from_igraph(networkx.Graph()), "must be an igraph graph"),
        (lambda: la.Graph.from_matrix(np.ones((2, 3))), "must be square"),
        (lambda: la.Graph.from_matrix(np.ones((2, 2), complex)), "real numbers"),
        (lambda: la.Graph.from_edges(pa.table({"a": [1]}), [1]), "one column"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(la.LinkAssessError, match=message):
        call()
