"""`compare`, against NetworkX and SciPy."""

import pickle

import igraph
import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

import linkassess as la
from graphs import from_pairs, graphs, skewed
from linkassess._comparison.spectrum import leading_eigenvalues


def plain_row(graph):
    reference = graph.to_networkx().to_undirected()
    sizes = [len(nodes) for nodes in networkx.connected_components(reference) if len(nodes) > 1]
    lengths = [
        d
        for _, row in networkx.all_pairs_shortest_path_length(reference)
        for d in row.values()
        if d
    ]
    within = np.cumsum(np.bincount(lengths, minlength=1)) / max(len(lengths), 1)
    return {
        "nodes": len(reference),
        "isolated": networkx.number_of_isolates(reference),
        "eigenvalue": np.linalg.eigvalsh(networkx.to_numpy_array(reference)).max(),
        "components": len(sizes),
        "largest_component": max(sizes, default=0),
        "effective_diameter": np.interp(0.9, within, range(len(within))),
    }


@given(graphs(40, ["undirected", "directed", "bipartite"]))
def test_measures_are_those_of_networkx(graph):
    row, expected = la.compare(graph, {}).loc["real"], plain_row(graph)
    assert row[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    "reference",
    [
        networkx.gnm_random_graph(500, 900, seed=1),
        networkx.star_graph(400),
        networkx.path_graph(400),
        networkx.caveman_graph(100, 4),
    ],
)
def test_larger_graphs_use_sparse_methods(reference):
    graph = la.Graph.from_networkx(reference)
    row, expected = la.compare(graph, {}).loc["real"], plain_row(graph)
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)


def test_equal_components_each_bring_their_eigenvalue():
    parts = [networkx.complete_graph(20)] * 20 + [networkx.gnm_random_graph(400, 2000, 1)]
    matrix = la.Graph.from_networkx(networkx.disjoint_union_all(parts)).to_scipy()
    expected = np.linalg.eigvalsh(matrix.toarray())[::-1][:25]
    assert leading_eigenvalues(matrix, 25) == pytest.approx(expected, rel=1e-3)


def test_gaps_are_measured_from_the_real_graph():
    real = skewed(900, 900, 9000, kind="undirected")
    other = networkx.powerlaw_cluster_graph(700, 4, 0.5, seed=1)
    table = la.compare(
        real, {"same": real.to_igraph(), "other": other, 3: igraph.Graph.Ring(9, directed=True)}
    )
    assert table.loc["same"].equals(table.loc["real"])
    assert table.loc[3, "reciprocity"] == 0
    degrees = real.degrees().loc[lambda d: d > 0], [degree for _, degree in other.degree]
    assert table.loc["other", "degree_ks"] == pytest.approx(stats.ks_2samp(*degrees).statistic)
    ours, theirs = (la.clustering(g).by_bin for g in (real, la.Graph.from_networkx(other)))
    gaps = ours["clustering"].sub(theirs["clustering"], fill_value=0)[
        ours.query("nodes >= 30").index
    ]
    assert table.loc["other", "clustering_gap"] == pytest.approx(gaps.abs().max())
    assert type(table[["edges"]]) is pd.DataFrame


@pytest.mark.parametrize("kind", ["undirected", "bipartite"])
@pytest.mark.parametrize("edges", [[], ["ab"], ["ab", "ac", "bc", "cd"]])
def test_the_figure_draws_after_pickling(edges, kind, tmp_path):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    graph = from_pairs(edges, kind)
    figure = pickle.loads(pickle.dumps(la.compare(graph, {"$1 or $\\2": graph}))).plot()
    figure.savefig(tmp_path / "figure.svg")
    assert len(figure.axes) == 6
    pyplot.close(figure)


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ([], "must be a Mapping"),
        ({"real": None}, "for the first graph"),
        ({"a": 1}, "'a' must be a graph"),
        ({"a": from_pairs(["ab"])}, "only one is bipartite"),
    ],
)
def test_mistakes_are_named(others, message):
    with pytest.raises(la.LinkAssessError, match=message):
        la.compare(from_pairs(["ab"], "undirected"), others)
