"""BTER has the degrees and clustering that were asked for."""

import random

import igraph
import networkx
import numpy as np
import pytest
from scipy import stats

import linkassess as la
from graphs import edge_set, skewed

FALSE_ALARM = 1e-6


def assert_alike(graph, generated):
    real, found = la.clustering(graph), la.clustering(generated)
    assert generated.n_edges == pytest.approx(graph.n_edges, rel=0.02)
    degrees = [each.degrees().loc[lambda degrees: degrees > 0] for each in (graph, generated)]
    assert stats.ks_2samp(*degrees, method="asymp").statistic <= 0.02
    assert found.transitivity == pytest.approx(real.transitivity, rel=0.1)
    bins = real.by_bin.query("nodes >= 30 and wedges > 0")["clustering"]
    assert (found.by_bin["clustering"][bins.index] - bins).abs().max() <= 0.03


@pytest.mark.parametrize(
    "name",
    [
        "ca-HepTh.txt",
        "wiki-Vote.txt",
        "soc-Epinions1.txt.gz",
        "web-NotreDame.txt.gz",
        "yeast-collins.txt",
    ],
)
def test_real_graphs_are_fitted(data, name):
    graph = la.read_graph(data / "graphs" / name)
    model = la.BTER.fit(graph)
    for seed in range(3):
        assert_alike(graph, model.generate(rng=seed))


def forest_fire():
    """Its hubs close most triangles, but not all."""
    random.seed(2)
    return igraph.Graph.Forest_Fire(15_000, 0.37, 0.86).as_undirected().to_networkx()


@pytest.mark.parametrize(
    "build",
    [
        lambda: networkx.powerlaw_cluster_graph(8000, 3, 0.8, seed=2),
        lambda: networkx.watts_strogatz_graph(3000, 8, 0.2, seed=2),
        lambda: networkx.random_geometric_graph(3000, 0.04, seed=2),
        lambda: networkx.relaxed_caveman_graph(200, 12, 0.1, seed=2),
        lambda: networkx.barabasi_albert_graph(8000, 8, seed=2),
        forest_fire,
        lambda: skewed(2000, 2000, 90_000, kind="undirected").to_networkx(),
        lambda: la.Kronecker(15, noise=0.1).generate(rng=2).to_networkx(),
    ],
)
def test_graphs_of_other_models_are_fitted(build):
    graph = la.Graph.from_networkx(build())
    assert_alike(graph, la.BTER.fit(graph).generate(rng=1))


def test_the_published_model_overshoots_on_epinions(data):
    graph = la.read_graph(data / "graphs" / "soc-Epinions1.txt.gz")
    generated = la.BTER.fit(graph, calibrate=False).generate(rng=1)
    assert generated.n_edges / graph.n_edges == pytest.approx(0.972, abs=0.005)
    assert la.clustering(generated).transitivity == pytest.approx(0.106, abs=0.003)


def test_published_blocks_have_the_cube_root_as_their_density():
    for clustering in (0.4, 0.0005):
        model = la.BTER({9: 100_000}, clustering, calibrate=False)
        blocks, edges = model.blocks(rng=1), model.generate(rng=1).edges()
        inside = (edges["source"].map(blocks) == edges["target"].map(blocks)).sum()
        # Chung-Lu adds about 40 edges inside, against a standard deviation of 180 or more.
        assert stats.binomtest(inside, 450_000, clustering ** (1 / 3)).pvalue > FALSE_ALARM / 2


def test_published_leaves_mostly_get_one_edge():
    degrees = la.BTER({0: 7, 1: 50_000}, 0, calibrate=False).generate(rng=1).degrees()
    assert (degrees == 0).sum() == 7
    assert (degrees == 1).sum() == pytest.approx(500_000 * stats.poisson.pmf(1, 0.1), rel=0.03)
    assert degrees.index.is_monotonic_increasing


@pytest.mark.parametrize("calibrate", [True, False])
def test_the_smallest_models(calibrate):
    triangles = la.BTER({2: 6}, {2: 1}, calibrate=calibrate).generate(rng=1)
    assert (triangles.n_edges, la.clustering(triangles).triangles) == (6, 2)
    for seed in range(20):
        graph = la.BTER({3: 5}, 1, calibrate=calibrate).generate(rng=seed)
        assert graph.n_nodes == 5
        assert 4 <= graph.n_edges <= 10
    assert la.BTER({}, 0, calibrate=calibrate).generate().n_nodes == 0


@pytest.mark.parametrize("degree", [2, 3, 4, 5, 8, 9, 30])
@pytest.mark.parametrize("clustering", [0.02, 0.3, 0.9])
def test_regular_graphs_stay_regular_at_any_clustering(degree, clustering):
    graph = la.BTER({degree: 20_000}, clustering).generate(rng=1)
    assert (graph.degrees() == degree).mean() > 0.95
    assert la.clustering(graph).transitivity == pytest.approx(clustering, abs=0.005)


def test_stubs_are_matched_uniformly():
    """Ten leaves have 945 matchings."""
    model = la.BTER({1: 10}, 0)
    seen = [frozenset(edge_set(model.generate(rng=seed, shuffle=False))) for seed in range(6000)]
    counts = np.unique([hash(edges) for edges in seen], return_counts=True)[1]
    assert stats.chisquare(np.pad(counts, (0, 945 - len(counts)))).pvalue > FALSE_ALARM


def test_a_matching_alone_has_the_triangles_of_a_uniform_graph():
    """A random 10-regular graph has Poisson(9 ** 3 / 6) triangles."""
    model = la.BTER({10: 50_000}, 0)
    triangles = sum(la.clustering(model.generate(rng=seed)).triangles for seed in range(20))
    low, high = stats.poisson.interval(1 - FALSE_ALARM, 20 * 9**3 / 6)
    assert low <= triangles <= high


def test_a_scaled_model_keeps_its_shape():
    graph = la.Graph.from_networkx(networkx.powerlaw_cluster_graph(3000, 4, 0.7, seed=1))
    copies = networkx.disjoint_union_all([graph.to_networkx()] * 10)
    assert_alike(la.Graph.from_networkx(copies), la.BTER.fit(graph).scaled(10).generate(rng=1))
    assert la.BTER.fit(graph).scaled(0.5).generate(rng=1).n_nodes == 1500


@pytest.mark.parametrize("shuffle", [True, False])
def test_blocks_hold_the_triangles(shuffle):
    model = la.BTER({0: 5, 1: 100, 6: 7000, 20: 2100}, 0.5)
    graph, blocks = model.generate(rng=3, shuffle=shuffle), model.blocks(rng=3, shuffle=shuffle)
    assert blocks.value_counts().value_counts().to_dict() == {7: 1000, 21: 100}
    corners = la.sample_triangles(graph, 1000, rng=1).apply(lambda nodes: nodes.map(blocks))
    assert (corners.nunique(axis="columns") == 1).mean() > 0.99
    truth = la.GroundTruth.from_groups(blocks.index, blocks)
    assert la.ppv_k(la.similarity(graph, "jaccard"), truth) > 0.9


@pytest.mark.parametrize(
    ("n_nodes", "mean_degree", "max_degree", "max_clustering", "transitivity", "distribution"),
    [
        (200_000, 16, 10_000, 0.9, 0.15, "lognormal"),
        (100_000, 4, 300, 0.5, 0.05, "lognormal"),
        (50_000, 8, 1000, 0.6, 0.1, "powerlaw"),
        (20_000, 40, 500, 0.9, 0.7, "lognormal"),
        (1000, 6, 50, 0.8, 0.3, "lognormal"),
    ],
)
def test_ideal_reaches_its_numbers(
    n_nodes, mean_degree, max_degree, max_clustering, transitivity, distribution
):
    model = la.BTER.ideal(
        n_nodes=n_nodes,
        mean_degree=mean_degree,
        max_degree=max_degree,
        max_clustering=max_clustering,
        transitivity=transitivity,
        distribution=distribution,
    )
    graph = model.generate(rng=1)
    assert graph.n_nodes == n_nodes
    assert graph.degrees().mean() == pytest.approx(mean_degree, rel=0.05)
    assert max_degree / 4 < graph.degrees().max() < 1.1 * max_degree
    assert la.clustering(graph).transitivity == pytest.approx(transitivity, rel=0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitivity": 0.95}, "needs a max_clustering"),
        ({"transitivity": 0.85}, "too few nodes"),
        ({"transitivity": 0.0001}, "close that many wedges"),
        ({"mean_degree": 900}, "give a mean of"),
        ({"max_degree": 10_000}, "does not fit"),
    ],
)
def test_ideal_says_why_it_cannot(change, message):
    numbers = {"n_nodes": 10_000, "mean_degree": 10, "max_degree": 1000, "transitivity": 0.1}
    with pytest.raises(la.InputError, match=message):
        la.BTER.ideal(**numbers | change)


def test_a_wish_that_cannot_be_met_is_reported():
    with pytest.warns(RuntimeWarning, match="BTER cannot meet .* it will give .*about"):
        la.BTER({2: 1000, 500: 2}, 1)
