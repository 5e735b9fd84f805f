import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import linkassess as la
from graphs import edge_set

from_edges, from_matrix = la.BipartiteGraph.from_edges, la.BipartiteGraph.from_matrix


def test_each_side_has_its_own_labels_and_repeats_count_once():
    graph = from_edges([2, 1, 1, 1], [1, 2, 1, 2], left_nodes=[9, 1])
    assert (graph.n_left, graph.n_right, graph.n_edges) == (3, 2, 3)
    assert graph.edges().to_dict("list") == {"source": [1, 1, 2], "target": [1, 2, 1]}
    assert graph.degrees("left").to_dict() == {1: 2, 2: 1, 9: 0}
    assert graph.to_scipy().toarray().tolist() == [[1, 1], [1, 0], [0, 0]]
    assert edge_set(pickle.loads(pickle.dumps(graph))) == edge_set(graph)


@pytest.mark.parametrize("kind", [list, iter, np.array, pd.Series, pd.Categorical])
def test_labels_come_in_any_sequence(kind):
    graph = from_edges(kind(["b", "a"]), kind([2**53 + 1, 2**53]))
    assert edge_set(graph) == {("b", 2**53 + 1), ("a", 2**53)}


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.coo_matrix, pd.DataFrame])
def test_a_matrix_has_an_edge_wherever_it_is_positive(kind):
    graph = from_matrix(kind([[0, 2.5, np.nan], [0, 0, 0], [1, 0, 0]]))
    assert (graph.n_left, graph.n_right) == (3, 3)
    assert edge_set(graph) == {(0, 1), (2, 0)}


def test_a_masked_cell_is_no_edge():
    assert edge_set(from_matrix(np.ma.masked_equal([[1, 9]], 9))) == {(0, 0)}


def test_large_ids_stay_apart_beside_ids_of_another_type():
    graph = from_edges(np.array([2**60 + 1, 2**60 + 2], np.uint64), [1, 2], left_nodes=[1])
    assert graph.labels("left").tolist() == [1, 2**60 + 1, 2**60 + 2]


def test_a_data_frame_keeps_its_labels_in_order():
    frame = pd.DataFrame([[True, False], [True, True]], index=["z", "a"], columns=["y", "x"])
    graph = from_matrix(frame)
    assert graph.labels("left").tolist() == ["z", "a"]
    assert np.array_equal(graph.to_scipy().toarray(), frame)


def test_a_graph_does_not_change_with_its_input_or_output():
    labels = np.array([1, 2])
    graph = from_edges(labels, labels)
    labels[:] = 7
    graph.to_scipy().indices[:] = 0
    assert edge_set(graph) == {(1, 1), (2, 2)}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: from_edges([1, 2], [1]), "left has 2 labels but right has 1"),
        (lambda: from_edges([1, None], [1, 2]), "left has a missing value at position 1"),
        (lambda: from_edges("ab", "cd"), "sequence of labels, not str"),
        (lambda: from_edges({1, 2}, [1, 2]), "order"),
        (lambda: from_edges([[1], [2]], [1, 2]), "hashed"),
        (lambda: from_matrix([[1, -2]]), "-2 in row 0, column 1"),
        (lambda: from_matrix([1, 0]), "two dimensions"),
        (lambda: from_matrix(pd.DataFrame({"name": ["a"], "x": [1]})), "numbers only"),
        (lambda: from_matrix(pd.DataFrame([[1], [1]], index=["a", "a"])), "'a' stands twice"),
        (lambda: from_matrix(sparse.coo_array((2**40, 1))), "at most"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(la.LinkAssessError, match=words):
        call()


def test_an_undirected_graph_is_simple_and_symmetric():
    graph = la.Graph.from_edges(["c", "a", "b", "d"], ["a", "c", "a", "d"], nodes=["e", "a"])
    assert (graph.n_nodes, graph.n_edges) == (5, 2)
    assert graph.edges().to_numpy().tolist() == [["a", "b"], ["a", "c"]]
    assert graph.degrees().to_dict() == {"a": 2, "b": 1, "c": 1, "d": 0, "e": 0}
    matrix = graph.to_scipy().toarray()
    assert (matrix == matrix.T).all()
    assert matrix.sum(axis=0).tolist() == graph.degrees().tolist()


def test_a_directed_graph_keeps_both_directions():
    graph = la.DiGraph.from_edges([3, 1, 3, 3], [1, 3, 2, 1])
    assert graph.to_scipy().toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 1, 0]]
    degrees = [graph.degrees(direction).tolist() for direction in ("out", "in", "both")]
    assert degrees == [[1, 0, 2], [1, 1, 1], [2, 1, 3]]


def test_ends_of_different_types_stay_apart_or_meet_by_value():
    large = 2**53
    graph = la.Graph.from_edges(np.array([large + 1, 1], np.uint64), np.array([large, 2], np.int64))
    assert graph.labels().tolist() == [1, 2, large, large + 1]
    assert la.Graph.from_edges([1, 2], ["1", 1]).n_nodes == 3
    with pytest.raises(la.InputError, match="sources has 2 labels but targets has 1"):
        la.Graph.from_edges([1, 2], [3])
