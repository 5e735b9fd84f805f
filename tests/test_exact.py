"""Default settings against exact answers.

Seeds are fixed. The stated false-alarm rates are those that a fresh seed would have.
"""

from math import comb, factorial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import linkassess as la
from graphs import EXACT, METHODS, from_pairs, two_hubs

# Correlation between samples may widen an error by this much.
INFLATION = 1.3


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", [name for name in EXACT if "pairs" in EXACT[name]])
def test_tiny_graphs_converge_to_their_enumerated_null(name, method):
    """Five standard errors on about 700 values: false alarms below 5e-4 in all."""
    exact, samples = pd.DataFrame(EXACT[name]["pairs"]), 100_000
    graph = from_pairs(EXACT[name]["edges"], EXACT[name]["kind"])
    table = la.assess(graph, n_resamples=samples, method=method, rng=1).score(exact)

    margin = 5 * INFLATION / np.sqrt(samples)
    p = exact["pvalue"]
    assert table["observed"].tolist() == exact["observed"].tolist()
    assert ((table["expected"] - exact["expected"]).abs() <= margin * exact["std"]).all()
    assert ((table["std"] - exact["std"]).abs() <= margin * exact["std"]).all()
    assert ((table["pvalue"] - p).abs() <= margin * np.sqrt(p * (1 - p)) + 1 / samples).all()


@pytest.mark.parametrize(
    ("m", "k", "d1", "d2", "overlap"),
    [
        (2000, 3, 1200, 900, 540),
        (2000, 3, 1200, 900, 900),
        (2000, 3, 1200, 900, 100),
        (60, 2, 30, 20, 20),
        (500, 8, 400, 30, 0),
        (20_000, 4, 9000, 8000, 8000),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_two_hubs_get_their_exact_mean_and_deviation(m, k, d1, d2, overlap, method):
    """The limit on the mean is 3.7 standard errors: false alarms about 2e-4 a case."""
    exact = stats.nchypergeom_fisher(m, d1, d2, (k - 1) / k)
    row = la.assess(two_hubs(m, k, d1, d2, overlap), method=method, rng=1).score([(0, 1)]).iloc[0]
    assert row["observed"] == overlap
    assert abs(row["expected"] - exact.mean()) < 0.15 * exact.std()
    assert row["std"] == pytest.approx(exact.std(), rel=0.1)


@pytest.mark.parametrize("universal", [62, 63], ids=["both in bits", "one in lists"])
def test_two_hubs_are_exact_in_a_chain_of_bits_and_lists(universal):
    """Nodes that have every neighbour make the graph dense at its head, and change no count.

    The limit on the mean is 3.7 standard errors: false alarms about 2e-4 a case.
    """
    m, k, d1, d2 = 4000, 5, 2400, 1800
    edges, exact = two_hubs(m, k, d1, d2, d2).edges(), stats.nchypergeom_fisher(m, d1, d2, 4 / 5)
    more = np.indices((universal, m)).reshape(2, -1)
    graph = la.BipartiteGraph.from_edges(
        np.append(edges["source"], ~more[0]), np.append(edges["target"], more[1])
    )
    result = la.assess(graph, rng=1)
    assert result._space.core.graph().is_mixed()
    row = result.score([(0, 1)]).iloc[0]
    assert abs(row["expected"] - exact.mean()) < 0.15 * exact.std()
    assert row["std"] == pytest.approx(exact.std(), rel=0.1)


def test_the_first_sample_of_a_chain_is_already_unbiased():
    """Later samples would hide a short burn-in. False alarms: 1e-4."""
    graph, exact = (
        two_hubs(2000, 3, 1200, 900, 900),
        stats.nchypergeom_fisher(2000, 1200, 900, 2 / 3),
    )
    results = (la.assess(graph, n_resamples=1, rng=seed) for seed in range(200))
    firsts = [result.score([(0, 1)])["expected"][0] for result in results]
    assert abs(np.mean(firsts) - exact.mean()) < 3.9 * exact.std() / np.sqrt(200)


def test_the_whole_null_of_two_hubs_has_its_exact_shape():
    """Dvoretzky-Kiefer-Wolfowitz bound, with false alarms of 1e-4."""
    samples = 20_000
    null = la.assess(two_hubs(200, 3, 120, 90, 90), n_resamples=samples, rng=1).null(0, 1)
    exact = stats.nchypergeom_fisher(200, 120, 90, 2 / 3).cdf(null.index)
    bound = INFLATION * np.sqrt(np.log(2 / 1e-4) / (2 * samples))
    assert np.abs(null.cumsum() - exact).max() < bound


@pytest.mark.parametrize("hubs_linked", [False, True])
def test_an_edge_between_peerless_hubs_comes_and_goes(hubs_linked):
    """One hub on each side and leaves otherwise. Their edge decides every co-occurrence.

    Its samples may be correlated by 0.6, and the limit is 4 standard errors: false alarms 1e-4.
    """
    degree, leaves = 40, 1600
    spokes = degree - hubs_linked
    edges = [("hub", "hub")] * hubs_linked
    edges += [("hub", f"r{i}") for i in range(spokes)] + [(f"l{i}", "hub") for i in range(spokes)]
    edges += [(f"l{i}", f"r{i}") for i in range(spokes, leaves)]
    with_edge, without = (
        comb(leaves, d) ** 2 * factorial(leaves - d) for d in (degree - 1, degree)
    )
    chance = with_edge / (with_edge + without)

    expected = la.assess(from_pairs(edges), rng=1).score([("hub", "l0")])["expected"][0]
    assert expected * leaves / (degree - 1) == pytest.approx(
        chance, abs=4 * 2 * 0.5 / np.sqrt(1000)
    )


@pytest.mark.parametrize("corners", [[100], [0, 100]])
def test_the_few_free_nodes_of_a_nested_graph_mix(corners):
    """Only blocks of 4 x 4 on the diagonal can vary, each as the tiny graph "blocks" does.

    The limit is 4 standard errors for samples correlated by 0.6: false alarms 1e-4.
    """
    n, samples, exact = 300, 4000, 6 / 90
    matrix = np.tri(n)[::-1]
    for at in corners:
        matrix[at : at + 4, n - at - 4 : n - at] = np.kron(np.eye(2), np.ones((2, 2)))
    result = la.assess(la.BipartiteGraph.from_matrix(matrix), n_resamples=samples, rng=1)
    margin = 4 * 2 * np.sqrt(exact * (1 - exact) / samples)
    assert result.score([(100, 101)])["pvalue"][0] == pytest.approx(exact, abs=margin)


def test_pairs_outside_the_panel_get_their_exact_mean():
    """Only some of 5,000 leaves are counted. A 1% error would be over 5 standard errors."""
    m, k = 100, 50
    graph = la.BipartiteGraph.from_edges(np.arange(m * k), np.arange(m * k) // k)
    expected = la.assess(graph, n_resamples=20_000, rng=1).score([(4998, 4999)])["expected"][0]
    assert expected == pytest.approx((k - 1) / (m * k - 1), rel=0.01)
