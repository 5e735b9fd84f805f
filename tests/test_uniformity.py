"""One suite for every sampler: each realisation of each tiny graph comes up equally often.

Seeds are fixed. With fresh ones, each of the 200 chi-square tests of a right sampler would raise a
false alarm once in a million runs.
"""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import linkassess as la
from graphs import EXACT, METHODS, from_pairs, two_hubs
from plain_chains import PlainChain

FALSE_ALARMS = 1e-6


def signature(edges, kind):
    """What all realisations share. It also fails for a loop or a double edge."""
    pairs = [frozenset(edge) if kind == "undirected" else tuple(edge) for edge in edges]
    ends = [(end if kind != "undirected" else 0, node) for e in edges for end, node in enumerate(e)]
    return Counter(ends), len(set(pairs)), any(a == b for a, b in edges)


def is_uniform(case, counts):
    """`counts` has the number of samples with each set of edges."""
    expected = signature(case["edges"], case["kind"])
    return (
        len(counts) == case["realisations"]
        and all(signature(edges, case["kind"]) == expected for edges in counts)
        and (len(counts) == 1 or stats.chisquare(list(counts.values())).pvalue > FALSE_ALARMS)
    )


def counted(graphs):
    """Only one graph of each shape is turned into labels, which would take longer than sampling."""
    by_shape, counts = {}, Counter()
    for graph in graphs:
        shape = graph._ends[0].tobytes() + graph._ends[1].tobytes()
        if shape not in by_shape:
            by_shape[shape] = tuple(sorted(graph.edges().itertuples(index=False, name=None)))
        counts[by_shape[shape]] += 1
    return counts


@pytest.mark.parametrize("rounds", [None, 40, 41])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", EXACT)
def test_samples_are_uniform(name, method, rounds):
    graph = from_pairs(EXACT[name]["edges"], EXACT[name]["kind"])
    count = max(10_000, 25 * EXACT[name]["realisations"])
    samples = la.samples(graph, count, method=method, rounds=rounds, rng=1)
    assert is_uniform(EXACT[name], counted(samples))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", [name for name in EXACT if EXACT[name]["realisations"] < 100])
def test_the_first_sample_of_a_seed_is_uniform(name, method):
    graph = from_pairs(EXACT[name]["edges"], EXACT[name]["kind"])
    samples = (la.randomize(graph, method=method, rng=seed, workers=1) for seed in range(2000))
    assert is_uniform(EXACT[name], counted(samples))


@pytest.mark.parametrize(
    ("fault", "method", "name"),
    [
        ("counts only successes", "es", "five"),
        ("distinct edges", "es", "two"),
        ("reshuffles until a change", "global", "two"),
        ("pairs by neighbours", "global", "blocks"),
        ("pairs only the nearest degrees", "global", "five"),
        ("never turns a cycle", "es", "cycle"),
        ("never turns a cycle", "global", "cycle"),
        ("deals the traders", "global", "mixed"),
        ("deals the traders", "global", "house"),
        ("misses earlier trades", "global", "house"),
    ],
)
def test_the_suite_sees_each_known_fault(fault, method, name):
    def passes(fault, rounds):
        chain = PlainChain(EXACT[name], fault)
        start, counts = chain.edges, Counter()
        for _ in range(5000 if method == "es" else 2000):
            chain.edges = start
            counts[tuple(sorted(chain.sample(method, rounds)))] += 1
        return is_uniform(EXACT[name], counts)

    assert passes(None, 21)
    assert not passes(fault, 20)
    assert not passes(fault, 21)


def hub_overlap(graph, hubs_on):
    sources, targets = graph._ends if hubs_on != "right" else graph._ends[::-1]
    return len(np.intersect1d(targets[sources == 0], targets[sources == 1]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("hubs_on", ["left", "right", "sources"])
def test_two_hubs_get_their_exact_overlap_by_default(hubs_on, method):
    """Each of 72 limits is 4.5 standard errors: false alarms of 5e-4 in all."""
    count, exact = 400, stats.nchypergeom_fisher(2000, 1200, 900, 2 / 3)
    left, right = two_hubs(2000, 3, 1200, 900, overlap=900).edges().to_numpy().T
    graph = {
        "left": la.BipartiteGraph.from_edges(left, right),
        "right": la.BipartiteGraph.from_edges(right, left),
        "sources": la.DiGraph.from_edges(left, right + 10_000),
    }[hubs_on]
    first_samples = (la.randomize(graph, method=method, rng=seed) for seed in range(count))
    for samples in (first_samples, la.samples(graph, count, method=method, rng=1)):
        overlaps = np.array([hub_overlap(sample, hubs_on) for sample in samples])
        scores = (overlaps - exact.mean()) / exact.std()
        limit = 4.5 / np.sqrt(count)
        assert abs(scores.mean()) < limit
        assert abs(scores.std() - 1) < limit / np.sqrt(2)
        # At this size, a sample goes on from the sixteenth before it.
        assert abs(np.mean(scores[16:] * scores[:-16])) < limit


@pytest.mark.parametrize("method", METHODS)
def test_two_undirected_hubs_get_their_exact_chance_of_an_edge(method):
    """All other nodes are leaves. The limit is 4.5 standard errors: false alarms of 3e-5 in all."""
    degree, leaves, count = 30, 900, 2000
    edges = [(hub, 2 + hub * degree + leaf) for hub in (0, 1) for leaf in range(degree)]
    edges += [(leaf, leaf + 1) for leaf in range(2 + 2 * degree, 2 + leaves, 2)]
    # The edge frees a leaf of each hub, and those two join the perfect matching of the rest.
    odds = degree**2 / (leaves - 2 * degree + 2)
    chance = odds / (1 + odds)
    samples = la.samples(from_pairs(edges, "undirected"), count, method=method, rng=1)
    linked = np.mean([sample._ends[1][0] == 1 for sample in samples])
    assert linked == pytest.approx(chance, abs=4.5 * np.sqrt(chance * (1 - chance) / count))


def star_and_two_edges():
    """Leaves 1 to 4 have a second edge each, to one another: 1 meets 2 in one graph of three."""
    return [(0, leaf) for leaf in range(1, 3000)] + [(1, 3), (2, 4)], (1, 2), 1 / 3


def star_and_three_edges():
    """With one edge apart from the star, nothing is forced, and six loose ends meet at random."""
    edges = [(0, leaf) for leaf in range(1, 200)] + [(1, 3), (2, 4), (200, 201)]
    return edges, (1, 3), 1 / 5


def path_beside_a_ring():
    """Hubs 0 and 1 join the whole ring and share out the leaves 2 and 3, while the ring mixes."""
    ring = range(4, 304)
    edges = [(0, 1), (0, 2), (1, 3), *((hub, node) for hub in (0, 1) for node in ring)]
    return edges + list(zip(ring, [*ring[1:], ring[0]], strict=True)), (0, 2), 1 / 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", [star_and_two_edges, star_and_three_edges, path_beside_a_ring])
def test_a_small_free_part_of_a_large_graph_mixes(case, method):
    """The limit is 4.5 standard errors: false alarms of 1e-4 in all."""
    (edges, pair, chance), count = case(), 400
    graph = from_pairs(edges, "undirected")
    samples = (la.randomize(graph, method=method, rng=seed) for seed in range(count))
    linked = np.mean([sample.to_scipy()[pair] for sample in samples])
    assert linked == pytest.approx(chance, abs=4.5 * np.sqrt(chance * (1 - chance) / count))
