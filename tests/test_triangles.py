"""Exact triangles, directed triangles and butterflies, against published and plain counts."""

import pickle
import signal
import threading
from collections import Counter
from itertools import combinations

import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import linkassess as la
from graphs import edge_set, from_pairs, graphs, skewed

KITE = from_pairs(["ab", "ac", "bc", "cd"], "undirected")


@pytest.mark.parametrize(
    ("name", "edges", "triangles", "transitivity", "average"),
    [
        ("ca-HepTh.txt", 25_973, 28_339, 0.2840, 0.4714),
        ("wiki-Vote.txt", 100_762, 608_389, 0.1255, 0.1409),
        ("soc-Epinions1.txt.gz", 405_740, 1_624_481, 0.0657, 0.1378),
        ("web-NotreDame.txt.gz", 1_090_108, 8_910_005, 0.0877, 0.2346),
    ],
)
def test_published_counts(data, name, edges, triangles, transitivity, average):
    graph = la.read_graph(data / "graphs" / name)
    result = la.clustering(graph)
    assert (graph.n_edges, result.triangles) == (edges, triangles)
    assert (round(result.transitivity, 4), round(result.average, 4)) == (transitivity, average)
    # Five intervals at 99.9% each.
    sampled, exact = la.clustering(graph, error=0.01, rng=1).summary(), result.summary()["value"]
    assert exact.between(sampled["low"], sampled["high"]).all()


@pytest.mark.parametrize(
    ("name", "reciprocity", "triangles"),
    [
        ("wiki-Vote.txt", 0.0565, [462715, 6795, 45559, 17667, 58259, 15275, 2119]),
        ("soc-Epinions1.txt.gz", 0.4052, [531325, 7656, 281093, 84384, 231850, 328076, 160097]),
        ("web-NotreDame.txt.gz", 0.5165, [499189, 9474, 309734, 40611, 1164446, 106625, 6779926]),
    ],
)
def test_published_directed_counts(data, name, reciprocity, triangles):
    graph = la.read_graph(data / "graphs" / name, directed=True)
    result = la.directed_triangles(graph)
    assert (round(result.reciprocity, 4), result.triangles.tolist()) == (reciprocity, triangles)
    sampled = la.directed_triangles(graph, error=0.01, rng=1)
    assert (sampled.closure - result.closure).abs().max(axis=None) <= 0.01


@given(graphs(60, ["undirected"]))
def test_clustering_is_that_of_networkx(graph):
    result, reference = la.clustering(graph), graph.to_networkx()
    assert result.by_node["triangles"].to_dict() == networkx.triangles(reference)
    assert result.by_node["clustering"].to_dict() == pytest.approx(networkx.clustering(reference))
    assert result.transitivity == pytest.approx(networkx.transitivity(reference))
    assert result.average == pytest.approx(networkx.average_clustering(reference))
    centres = result.by_node.query("degree >= 2")["clustering"]
    assert result.average_of_centres == pytest.approx(centres.mean() if len(centres) else 0)


@given(graphs(25, ["undirected"]))
def test_tables_add_up_their_nodes(graph):
    result, edges, degrees = la.clustering(graph), edge_set(graph), graph.degrees().to_dict()
    triangles = [t for t in combinations(degrees, 3) if set(combinations(t, 2)) <= edges]
    for table in (result.by_degree.assign(up_to=result.by_degree.index), result.by_bin):
        assert table["nodes"].sum() == graph.n_nodes
        for row in table.itertuples():
            inside = {node for node, degree in degrees.items() if row.Index <= degree <= row.up_to}
            assert row.wedges == sum(degrees[node] * (degrees[node] - 1) // 2 for node in inside)
            closed = sum(len(inside.intersection(triangle)) for triangle in triangles)
            assert row.clustering == pytest.approx(closed / max(row.wedges, 1))
            assert row.triangles == sum(not inside.isdisjoint(triangle) for triangle in triangles)
    # A sample as large as the graph is the whole of it.
    whole = la.clustering(graph, n_wedges=10**6)
    pd.testing.assert_frame_equal(whole.by_bin, result.by_bin, check_dtype=False)
    pd.testing.assert_frame_equal(whole.summary(), result.summary())


@given(graphs(25, ["directed"]))
def test_directed_triangles_are_those_of_the_triad_census(graph):
    result, reference = la.directed_triangles(graph), graph.to_networkx()
    census, table = networkx.triadic_census(reference), result.summary()
    assert table["triangles"].tolist() == [census[code] for code in table["triad"]]
    assert result.reciprocity == pytest.approx(graph.n_edges and networkx.reciprocity(reference))
    still_open = result.wedges * (1 - result.closure.sum(axis="columns"))
    codes = ["021D", "021C", "021U", "111D", "111U", "201"]
    assert still_open.tolist() == pytest.approx([census[code] for code in codes], abs=1e-6)
    whole = la.directed_triangles(graph, n_wedges=10**6)
    assert whole.triangles.tolist() == pytest.approx(result.triangles.tolist())

    arcs = edge_set(graph)
    for name, mutual, end in [("out", False, 0), ("in", False, 1), ("reciprocal", True, 0)]:
        degrees = Counter(arc[end] for arc in arcs if (arc[::-1] in arcs) == mutual)
        column = result.by_degree[name]
        assert column[column > 0].to_dict() == Counter(degrees[node] for node in graph.labels())


def test_the_null_has_the_shares_of_random_directions():
    graph = skewed(30, 30, 300, kind="directed")
    result, linked = la.directed_triangles(graph), la.clustering(graph.to_undirected())
    p = graph.n_edges / graph.to_undirected().n_edges - 1
    q = (1 - p) / 2
    shares = [6 * q**3, 2 * q**3, 3 * q * q * p, 6 * q * q * p, 3 * q * q * p, 6 * q * p * p, p**3]
    assert (result.null_triangles / linked.triangles).tolist() == pytest.approx(shares)
    assert result.null_closure.sum(axis=1).tolist() == pytest.approx([linked.transitivity] * 6)
    assert result.null_closure.loc["path", "cycle"] == pytest.approx(q * linked.transitivity)


@given(graphs(14))
def test_butterflies_are_those_of_a_plain_count(graph):
    result, edges = la.clustering(graph), edge_set(graph)
    degrees = {side: graph.degrees(side).to_dict() for side in ("left", "right")}
    shares = {(side, node): [] for side in degrees for node in degrees[side]}
    butterflies = caterpillars = 0
    for a, x in edges:
        closed = sum(b != a and y != x and {(a, y), (b, x)} <= edges for b, y in edges)
        around = (degrees["left"][a] - 1) * (degrees["right"][x] - 1)
        butterflies, caterpillars = butterflies + closed, caterpillars + around
        for node in (("left", a), ("right", x)):
            shares[node].append(closed / max(around, 1))
    assert (4 * result.butterflies, result.caterpillars) == (butterflies, caterpillars)
    assert result.metamorphosis == butterflies / max(caterpillars, 1)
    means = {node: np.mean(values or [0]) for node, values in shares.items()}
    assert result.by_node["metamorphosis"].to_dict() == pytest.approx(means)
    for (side, degree), row in result.by_degree.iterrows():
        alike = [means[side, node] for node, d in degrees[side].items() if d == degree]
        assert row.tolist() == pytest.approx([len(alike), np.mean(alike)])


def test_counts_pass_32_bits():
    leaves = np.arange(1, 100_001)
    star = la.Graph.from_edges(np.append(0 * leaves, 1), np.append(leaves, 2))
    result = la.clustering(star)
    assert (result.wedges, result.triangles) == (4_999_950_002, 1)
    assert la.clustering(star, error=0.01).wedges == 4_999_950_002
    assert la.sample_triangles(star, 3).to_numpy().tolist() == [[0, 1, 2]] * 3
    two_hubs = la.BipartiteGraph.from_edges(np.repeat([0, 1], 100_000), np.tile(leaves, 2))
    assert la.clustering(two_hubs).butterflies == 4_999_950_000
    complete = la.Graph.from_edges(*np.triu_indices(3000, 1))
    assert la.clustering(complete).triangles == 3000 * 2999 * 2998 // 6


@pytest.mark.parametrize("edges", [[], ["ab", "cd"]])
@pytest.mark.parametrize("options", [{}, {"error": 1e-5}])
def test_a_graph_without_wedges_has_no_clustering(edges, options):
    result = la.clustering(from_pairs(edges, "undirected"), **options)
    assert not result.summary().any(axis=None)
    assert not result.by_degree["clustering"].any()
    assert not result.by_bin["triangles"].any()
    directed = la.directed_triangles(from_pairs(edges, "directed"), **options)
    assert not directed.closure.any(axis=None)
    assert not directed.null_closure.any(axis=None)
    assert la.clustering(from_pairs(edges)).metamorphosis == 0
    assert la.sample_triangles(from_pairs(edges, "undirected"), 5).shape == (0, 3)


def test_results_do_not_depend_on_workers_and_survive_pickling():
    def tables(workers):
        graph, options = skewed(3000, 3000, 80_000, kind="undirected"), {"workers": workers}
        directed = skewed(3000, 3000, 80_000, kind="directed")
        sampled = pickle.loads(pickle.dumps(la.clustering(graph, error=0.01, rng=1, **options)))
        return [
            la.clustering(graph, **options).by_degree,
            sampled.by_bin,
            sampled.summary(),
            la.sample_triangles(graph, 500, rng=1, **options),
            la.directed_triangles(directed, **options).summary(),
            la.directed_triangles(directed, error=0.01, rng=1, **options).summary(),
            la.clustering(skewed(900, 700, 30_000), **options).by_node,
        ]

    assert all(one.equals(other) for one, other in zip(tables(1), tables(3), strict=True))


def test_ctrl_c_ends_a_sample_that_would_take_hours():
    star = la.Graph.from_edges(np.zeros(2_000_000, int), np.arange(1, 2_000_001))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        la.clustering(star, n_wedges=10**12)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("edges", [[], ["ab"], ["ab", "ac", "bc", "cb", "cd", "db"]])
def test_figures_draw(edges, tmp_path):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    graph = from_pairs(edges, "undirected")
    for result in (
        la.clustering(graph),
        la.clustering(graph, n_wedges=2, rng=1),
        la.clustering(from_pairs(edges)),
        la.directed_triangles(from_pairs(edges, "directed")),
    ):
        figure = result.plot()
        figure.savefig(tmp_path / "figure.svg")
        assert figure.axes[0].get_xscale() == ("log" if edges else "linear")
        pyplot.close(figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: la.clustering(KITE, error=0), "error must be above 0 and below 1"),
        (lambda: la.clustering(KITE, error=float("nan")), "error must be above 0"),
        (lambda: la.clustering(KITE, error="1%"), "error must be a number"),
        (lambda: la.clustering(KITE, error=1e-200), "more than the limit"),
        (lambda: la.clustering(KITE, error=0.1, confidence=95), "confidence must be above 0"),
        (lambda: la.clustering(KITE, error=0.1, n_wedges=5), "not both"),
        (lambda: la.clustering(KITE, n_wedges=0), "at least 1"),
        (lambda: la.clustering(KITE, n_wedges=3).by_node, "leave out error"),
        (lambda: la.clustering(from_pairs(["ab"]), error=0.1), "counted exactly"),
        (lambda: la.clustering(from_pairs(["ab"], "directed")), "to_undirected"),
        (lambda: la.directed_triangles(KITE), "must be a DiGraph"),
        (lambda: la.sample_triangles(KITE, -1), "at least 0"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(la.LinkAssessError, match=message):
        call()
