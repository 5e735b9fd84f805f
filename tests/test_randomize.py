"""The interface of `randomize`, `samples`, `perturbation` and `mixing`."""

import pickle
import signal
import subprocess
import sys
import threading
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot

import linkassess as la
from graphs import KINDS, METHODS, edge_set, from_pairs, graphs, skewed
from linkassess import _core

GRAPH = skewed(60, 200, 1500)


def all_degrees(graph):
    parts = {la.BipartiteGraph: ["left", "right"], la.DiGraph: ["out", "in"]}.get(type(graph))
    return pd.concat([graph.degrees(part) for part in parts]) if parts else graph.degrees()


@given(graphs(600, KINDS), st.sampled_from(METHODS), st.integers(0, 7), st.integers(0, 2**70))
def test_a_sample_is_simple_and_has_the_same_degrees(graph, method, rounds, seed):
    before = graph.edges()
    for sample in la.samples(graph, 3, method=method, rounds=rounds, rng=seed):
        assert type(sample) is type(graph)
        assert all_degrees(sample).equals(all_degrees(graph))
        # Building again would drop a loop or a double edge, and sort.
        edges = sample.edges()
        assert type(graph).from_edges(edges["source"], edges["target"]).edges().equals(edges)
        assert rounds > 0 or edges.equals(before)
    assert graph.edges().equals(before)


@given(graphs(30, KINDS), st.sampled_from(METHODS))
def test_defaults_work_on_any_graph(graph, method):
    assert all_degrees(la.randomize(graph, method=method, rng=1)).equals(all_degrees(graph))
    report = la.mixing(graph, method=method)
    assert report.by_round["perturbation"].between(0, 1).all()
    assert report.burn_in in report.by_round.index


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("nodes", [300, 6000], ids=["dense", "sparse"])
def test_one_seed_gives_one_stream_for_any_workers_and_instruction_set(
    nodes, kind, method, monkeypatch
):
    def stream(count, **options):
        graph = skewed(nodes, nodes, 9000, kind=kind)
        return [edge_set(sample) for sample in la.samples(graph, count, method=method, **options)]

    expected = stream(20, rng=7, workers=1)
    for workers, instruction_set in enumerate(_core.instruction_sets(), start=2):
        monkeypatch.setenv("LINKASSESS_SIMD", instruction_set)
        assert stream(18, rng=7, workers=workers) == expected[:18]
    assert stream(1, rng=8) != expected[:1]


def test_randomize_gives_the_first_sample_after_the_burn_in_that_mixing_reports():
    report = la.mixing(GRAPH)
    sample = edge_set(la.randomize(GRAPH, rng=1))
    assert sample == edge_set(next(la.samples(GRAPH, 50, rng=1)))
    assert sample == edge_set(la.randomize(GRAPH, rounds=report.burn_in, rng=1))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_perfect_matching_is_forgotten(kind, method):
    """About one edge stays by chance, and more than 15 less than once in 1e13."""
    graph = KINDS[kind].from_edges(range(50_000), range(50_000, 100_000))
    assert la.perturbation(graph, la.randomize(graph, method=method, rng=1)) >= 1 - 15 / 50_000


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "edges",
    [
        [],
        [(0, 1)],
        [(0, leaf) for leaf in range(1, 9000)],
        [(a, b) for a in range(70) for b in range(70 - a)],
    ],
    ids=["empty", "edge", "star", "nested"],
)
def test_the_only_graph_with_its_degrees_takes_no_rounds(edges, kind, method):
    graph = from_pairs(edges, kind)
    assert la.mixing(graph, method=method).burn_in == 0
    for rounds in (None, 10**9):
        assert edge_set(la.randomize(graph, method=method, rounds=rounds)) == edge_set(graph)


def test_a_stuck_cycle_turns_inside_a_larger_graph():
    """All three point to "sink", so no switch can take their cycle apart."""
    edges = [("a", "b"), ("b", "c"), ("c", "a"), *((node, "sink") for node in "abc")]
    samples = la.samples(from_pairs(edges, "directed"), 2000, rng=1)
    assert np.mean([sample.to_scipy()[0, 1] for sample in samples]) == pytest.approx(0.5, abs=0.05)


def test_a_directed_graph_does_not_seem_mixed_because_its_nodes_are_alike():
    """Permuting the labels of equal nodes would take nearly all edges at once."""
    ring = la.DiGraph.from_edges(range(9000), [*range(1, 9000), 0])
    assert 0.3 < la.perturbation(ring, la.randomize(ring, rounds=1, rng=1)) < 0.6
    assert 0.3 < la.mixing(ring).by_round["perturbation"][1] < 0.6


def test_samples_stream_in_constant_memory():
    """Kept, the last 3,000 samples would take 240 MB."""
    pytest.importorskip("resource")
    script = """
import resource, numpy as np, linkassess as la
graph = la.BipartiteGraph.from_matrix(np.random.default_rng(0).random((200, 200)) < 0.5)
for number, _ in enumerate(la.samples(graph, 3500, rounds=1, rng=1, workers=2)):
    if number in (499, 3499):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert late < 1.2 * early
    assert len(list(islice(la.samples(GRAPH, 10**15), 3))) == 3
    assert list(la.samples(GRAPH, 0)) == []


def test_a_sample_survives_pickling():
    sample = la.randomize(skewed(30, 30, 99, kind="undirected"), rng=1)
    assert pickle.loads(pickle.dumps(sample)).edges().equals(sample.edges())


@pytest.mark.parametrize("method", METHODS)
def test_ctrl_c_ends_a_chain_that_would_take_hours(method):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        la.randomize(GRAPH, method=method, rounds=10**9)
    signal.signal(signal.SIGINT, previous)


@given(graphs(12, KINDS), st.integers(0, 99))
def test_perturbation_is_the_share_of_edges_that_are_gone(graph, seed):
    kind = next(name for name, cls in KINDS.items() if isinstance(graph, cls))
    other = from_pairs(edge_set(skewed(9, 7, 30, seed, kind)), kind)
    gone = edge_set(graph) - edge_set(other)
    assert la.perturbation(graph, other) == len(gone) / max(graph.n_edges, 1)
    assert la.perturbation(graph, graph) == 0


@pytest.mark.parametrize("method", METHODS)
def test_mixing_shows_planted_groups_fading(method):
    """In four blocks, equal degrees hide very unequal overlaps. A quarter of the edges stay."""
    graph = la.BipartiteGraph.from_matrix(np.kron(np.eye(4), np.ones((25, 100))))
    report = la.mixing(graph, method=method)
    start, mixed = report.by_round.loc[0], report.by_round.loc[report.burn_in :].mean()
    assert (start["perturbation"], mixed["perturbation"]) == pytest.approx((0, 0.75), abs=0.01)
    assert start["theta"] > 10
    assert mixed["theta"] == pytest.approx(1, abs=0.1)
    assert start["drift"] > 10 > 2 > mixed["drift"]
    assert 2 <= report.thinning < report.spacing <= report.burn_in
    assert not report.sentinels.equals(la.mixing(graph, method=method, rng=1).sentinels)


@pytest.mark.parametrize("graph", [GRAPH, from_pairs([])], ids=["skewed", "empty"])
def test_the_plot_marks_the_burn_in(graph):
    report = la.mixing(graph)
    figure = report.plot()
    assert [panel.lines[-1].get_xdata()[0] for panel in figure.axes] == [report.burn_in] * 3
    pyplot.close(figure)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "linkassess._plots.links", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"needs matplotlib.*linkassess\[plot\]"):
        la.mixing(GRAPH).plot()


@pytest.mark.parametrize(
    ("call", "builtin", "words"),
    [
        (lambda: la.randomize([(1, 2)]), TypeError, "Graph or DiGraph, not list"),
        (lambda: la.randomize(GRAPH, method="swap"), ValueError, "'global', 'hcb', 'scb', 'es'"),
        (lambda: la.randomize(GRAPH, rounds=-1), ValueError, "rounds must be at least 0"),
        (lambda: la.randomize(GRAPH, rounds=2.5), TypeError, "rounds"),
        (lambda: la.randomize(GRAPH, rounds=10**30), ValueError, "at most"),
        (lambda: la.samples(GRAPH, -1), ValueError, "n_samples"),
        (lambda: la.samples(GRAPH, 5, workers=0), ValueError, "workers"),
        (lambda: la.samples(GRAPH, 5, rng="one"), TypeError, "rng"),
        (lambda: la.mixing(None), TypeError, "not NoneType"),
        (lambda: la.perturbation(GRAPH, from_pairs([], "directed")), TypeError, "one kind"),
    ],
)
def test_a_mistake_is_named_at_once(call, builtin, words):
    with pytest.raises(builtin, match=words) as caught:
        call()
    assert isinstance(caught.value, la.LinkAssessError)
