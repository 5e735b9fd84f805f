"""Estimates against exact counts. Each check has a false-alarm rate of at most one in a million."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import linkassess as la
from graphs import from_pairs, skewed

KITE = from_pairs(["ab", "ac", "bc", "cd"], "undirected")
FALSE_ALARM = 1e-6


def assert_unbiased(estimates, exact):
    estimates = np.array(estimates, float).reshape(len(estimates), -1)
    allowed = stats.norm.isf(FALSE_ALARM / 2 / estimates.shape[1]) * stats.sem(estimates)
    assert (abs(estimates.mean(axis=0) - np.ravel(exact)) <= allowed + 1e-9).all()
    assert estimates.std(axis=0).any()


def test_error_sets_the_sample_by_hoeffdings_bound():
    result = la.clustering(skewed(500, 500, 9000, kind="undirected"), error=0.01, rng=1)
    assert result.n_wedges == 38_005
    low, high = result.summary().loc["transitivity", ["low", "high"]]
    assert high - low == pytest.approx(0.02, rel=1e-4)
    assert (result.confidence, result.seed) == (0.999, 1)


@pytest.mark.parametrize("n_wedges", [1, 2, 3, 4])
def test_the_kite_is_estimated_without_bias(n_wedges):
    results = [la.clustering(KITE, n_wedges=n_wedges, rng=seed) for seed in range(4000)]
    assert_unbiased([(r.transitivity, r.triangles, r.average) for r in results], [0.6, 1, 7 / 12])


@pytest.mark.parametrize("table", ["by_degree", "by_bin"])
def test_tables_are_estimated_without_bias(table):
    graph, columns = skewed(14, 14, 70, kind="undirected"), ["clustering", "triangles"]
    results = (la.clustering(graph, n_wedges=7, rng=seed) for seed in range(1000))
    exact = getattr(la.clustering(graph), table)[columns]
    assert_unbiased([getattr(result, table)[columns] for result in results], exact)


def test_directed_triangles_are_estimated_without_bias():
    graph = skewed(12, 12, 90, kind="directed")
    results = (la.directed_triangles(graph, n_wedges=5, rng=seed) for seed in range(2000))
    assert_unbiased(
        [result.triangles for result in results], la.directed_triangles(graph).triangles
    )


def test_intervals_cover_at_least_as_often_as_they_say():
    """Transitivity is near a half here, where the bound is tightest."""
    graph, directed = (skewed(60, 60, 1500, kind=kind) for kind in ("undirected", "directed"))
    exact, triangles = la.clustering(graph), la.directed_triangles(directed).triangles
    assert 0.4 < exact.transitivity < 0.7
    runs, options, covered = 300, {"n_wedges": 40, "confidence": 0.8}, Counter()
    values, bins = exact.summary()["value"], exact.by_bin
    for seed in range(runs):
        result = la.clustering(graph, **options, rng=seed)
        summary, table = result.summary(), result.by_bin
        covered.update(values.between(summary["low"], summary["high"]).to_dict())
        covered["bins"] += (
            bins["clustering"].between(table["low"], table["high"])
            & bins["triangles"].between(table["triangles_low"], table["triangles_high"])
        ).all()
        summary = la.directed_triangles(directed, **options, rng=seed).summary()
        covered["directed"] += triangles.between(summary["low"], summary["high"]).all()
    assert min(covered.values()) >= stats.binom.ppf(FALSE_ALARM / len(covered), runs, 0.8)
    assert covered["transitivity"] < runs


def cliques_and_a_matching(pairs):
    """Cliques of 3, 4 and 6 nodes hold 25 triangles. A star adds open wedges."""
    ends = [np.add(np.triu_indices(size, 1), first) for first, size in [(0, 3), (3, 4), (7, 6)]]
    star = [[0] * 5, range(13, 18)]
    return la.Graph.from_edges(*np.hstack([*ends, star, 18 + np.arange(2 * pairs).reshape(2, -1)]))


# Few edges are walked. Among many, wedges are drawn.
@pytest.mark.parametrize("pairs", [0, 400_000])
def test_triangles_are_drawn_uniformly_and_independently(pairs):
    table = la.sample_triangles(cliques_and_a_matching(pairs), 20_000, rng=1)
    assert table.query("a < b < c < 13").shape == (20_000, 3)
    numbers = table.groupby(["a", "b", "c"]).ngroup().to_numpy()
    assert numbers.max() == 24
    successive = np.bincount(25 * numbers[::2] + numbers[1::2], minlength=625)
    assert stats.chisquare(np.bincount(numbers)).pvalue > FALSE_ALARM / 2
    assert stats.chisquare(successive).pvalue > FALSE_ALARM / 2
