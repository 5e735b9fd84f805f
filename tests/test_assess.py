"""The statistics and the interface of `assess`."""

import multiprocessing
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import linkassess as la
from graphs import from_pairs, skewed, two_hubs
from linkassess._chains import pilot

COLUMNS = ["source", "target", "observed", "expected", "std", "z", "pvalue", "rank"]
GRAPH = skewed(60, 200, 1500)


@pytest.fixture(scope="module")
def result():
    return la.assess(GRAPH, n_resamples=300, rng=1)


def test_a_row_follows_from_the_null_of_its_pair():
    samples = 500
    result = la.assess(two_hubs(200, 3, 120, 90, 53), n_resamples=samples, rng=1)
    null = result.null(0, 1)
    draws = np.repeat(null.index, np.rint(null * samples).astype(int)).to_numpy()
    row = result.score([(0, 1)]).iloc[0]
    greater, less = ((tail.sum() + 1) / (samples + 1) for tail in (draws >= 53, draws <= 53))

    assert len(draws) == samples
    assert row[["expected", "std"]].tolist() == pytest.approx([draws.mean(), draws.std()])
    assert row["z"] == pytest.approx((53 - draws.mean()) / draws.std())
    assert row["pvalue"] == greater
    assert result.score([(0, 1)], alternative="less")["pvalue"][0] == less
    assert result.score([(0, 1)], alternative="two-sided")["pvalue"][0] == 2 * min(greater, less)


def test_the_order_is_by_tail_then_z():
    """All degrees differ, so every pair has as many draws as there are samples."""
    samples, rng = 50, np.random.default_rng(0)
    graph = from_pairs([(a, b) for a in range(40) for b in rng.choice(90, a + 5, replace=False)])
    table = la.assess(graph, n_resamples=samples, rng=1).pairs()
    keys = list(zip(np.rint(table["pvalue"] * (samples + 1)), -table["z"], strict=True))
    assert keys == sorted(keys)


def test_below_the_floor_z_decides_and_not_p():
    """The hubs have few draws and so a large p, the leaves many and a small one."""
    edges = [(hub, b) for hub in ("a", "b") for b in range(300)]
    edges += [("leaf0", 300), ("leaf0", 301), ("leaf1", 301), ("leaf1", 302)]
    edges += [(f"x{i // 2}", 400 + i) for i in range(9000)]
    table = la.assess(from_pairs(edges), n_resamples=200, rng=1).top(2)
    assert table["z"].is_monotonic_decreasing
    assert table["source"].tolist() == ["a", "leaf0"]
    assert table["pvalue"][0] > table["pvalue"][1]


def test_equal_draws_that_miss_the_observed_count_give_a_finite_z():
    edges = [("a", 0), ("a", 1), ("b", 0), ("b", 1)] + [(f"x{i}", i + 2) for i in range(20_000)]
    row = la.assess(from_pairs(edges), n_resamples=9, rng=1).top(1).iloc[0]
    assert row[["observed", "expected", "std", "z", "pvalue"]].tolist() == pytest.approx(
        [2, 0, 0, 6, 0.1]
    )


@pytest.mark.parametrize(
    "matrix",
    [
        np.zeros((0, 0)),
        np.zeros((3, 2)),
        [[1]],
        np.ones((50, 1)),
        np.ones((1, 50)),
        np.ones((9, 7)),
        np.tri(6),
        np.ones((2, 70_000)),
    ],
    ids=["no nodes", "no edges", "one edge", "star", "flipped star", "complete", "nested", "wide"],
)
def test_a_graph_that_cannot_vary_has_z_0_and_p_1(matrix):
    result = la.assess(la.BipartiteGraph.from_matrix(matrix), rng=1)
    table = result.pairs()
    assert result.diagnostics.burn_in == 0
    assert table.columns.tolist() == COLUMNS
    assert table.dtypes.tolist() == [np.int64] * 3 + [np.float64] * 4 + [np.int64]
    assert len(table) == np.count_nonzero(np.triu(np.dot(matrix, np.transpose(matrix)), 1))
    assert (table["observed"] == table["expected"]).all()
    assert (table[["std", "z", "pvalue", "rank"]] == [0, 0, 1, 1]).all(axis=None)


def test_sampling_stops_when_halves_agree():
    rng = np.random.default_rng(0)
    matrix = rng.random((60, 400)) < rng.uniform(0.05, 0.3, (60, 1))
    planted = matrix | (np.arange(60)[:, None] // 6 == np.arange(400) // 40)
    graph = la.BipartiteGraph.from_matrix(planted)
    result = la.assess(graph, rng=1)
    assert (result.diagnostics.samples, result.diagnostics.stopped) == (1000, "settled")
    assert result.diagnostics.agreement >= 0.95
    assert result.pairs().equals(la.assess(graph, n_resamples=1000, rng=1).pairs())


def test_sampling_goes_on_while_halves_disagree():
    """In pure noise the best pairs lie close together, and few draws cannot order them."""
    rng = np.random.default_rng(0)
    matrix = rng.random((250, 1500)) < np.linspace(0.05, 0.6, 250)[:, None]
    assert la.assess(la.BipartiteGraph.from_matrix(matrix), rng=1).diagnostics.samples > 1000


def test_sampling_ends_at_the_limit(monkeypatch):
    monkeypatch.setattr("linkassess._links.stopping.SETTLED_AGREEMENT", 2)
    result = la.assess(GRAPH, rng=1)
    assert (result.diagnostics.samples, result.diagnostics.stopped) == (10_000, "limit")
    assert result.pairs().equals(la.assess(GRAPH, n_resamples=10_000, rng=1).pairs())


def test_a_chain_that_has_not_mixed_is_reported(monkeypatch):
    monkeypatch.setattr(pilot, "MOST_PILOT_ROUNDS", 128)
    monkeypatch.setattr(pilot, "WORST_CORRELATION", -1)
    with pytest.warns(RuntimeWarning, match="not mixed"):
        la.assess(GRAPH, n_resamples=1, rng=1)


@pytest.mark.parametrize("rng", [None, np.random.default_rng(3), 2**100])
def test_the_reported_seed_repeats_the_result(rng):
    first = la.assess(GRAPH, n_resamples=20, rng=rng)
    assert first.top().equals(la.assess(GRAPH, n_resamples=20, rng=first.diagnostics.seed).top())


def test_score_keeps_the_order_and_direction_of_its_pairs(result):
    pairs = [(59, 3), (0, 1), (3, 59), (0, 1)]
    table = result.score(pairs)
    assert list(zip(table["source"], table["target"], strict=True)) == pairs
    assert table["z"][0] == table["z"][2]
    assert table.equals(result.score(table[["z", "target", "source"]]))
    assert table.equals(result.score(iter(pairs)))
    assert result.score([]).columns.tolist() == COLUMNS


def test_labels_may_be_tuples_or_of_mixed_types():
    result = la.assess(from_pairs([((1, 2), 0), ("a", 0), (3, 0), ("a", 1)]), rng=1)
    assert set(result.neighbors((1, 2))["target"]) == {"a", 3}
    assert result.score([((1, 2), "a")])["observed"].tolist() == [1]


@pytest.mark.parametrize(
    ("call", "builtin", "words"),
    [
        (
            lambda r: r.neighbors("7"),
            KeyError,
            "no node '7' on the left side; labels there look like 0",
        ),
        (lambda r: r.score([(0, 99)]), KeyError, "no node 99"),
        (lambda r: r.null(0, 0), ValueError, "0 stands twice"),
        (lambda r: r.score((0, 1)), TypeError, "sequence of .a, b. pairs"),
        (lambda r: r.score([(0, 1, 2)]), TypeError, "sequence of .a, b. pairs"),
        (lambda r: r.score(["01"]), TypeError, "sequence of .a, b. pairs"),
        (lambda r: r.top(-1), ValueError, "k must be at least 0"),
        (lambda r: r.iter_pairs(chunk_size=0), ValueError, "chunk_size"),
        (lambda r: la.assess("ratings.csv"), TypeError, "BipartiteGraph or Graph, not str"),
        (lambda r: la.assess(from_pairs([(1, 2)], "directed")), TypeError, "not DiGraph"),
        (
            lambda r: la.assess(from_pairs([(1, 2)], "undirected"), side="right"),
            ValueError,
            "no sides",
        ),
        (lambda r: r.missing_links(), TypeError, "missing_links needs a Graph"),
        (lambda r: la.assess(GRAPH, side="top"), ValueError, "'left', 'right', not 'top'"),
        (lambda r: la.assess(GRAPH, method="x"), ValueError, "method"),
        (lambda r: la.assess(GRAPH, n_resamples=0), ValueError, "n_resamples"),
        (lambda r: la.assess(GRAPH, n_resamples=1e3), TypeError, "n_resamples"),
        (lambda r: la.assess(GRAPH, n_resamples=10**20), ValueError, "at most"),
        (lambda r: la.assess(GRAPH, workers=0), ValueError, "workers"),
        (lambda r: la.assess(GRAPH, rng=-1), ValueError, "rng"),
        (lambda r: la.assess(GRAPH, rng="one"), TypeError, "rng"),
    ],
)
def test_a_mistake_is_named(result, call, builtin, words):
    with pytest.raises(builtin, match=words) as caught:
        call(result)
    assert isinstance(caught.value, la.LinkAssessError)


def test_a_table_past_the_limit_is_refused_with_its_size(result, monkeypatch):
    monkeypatch.setattr("linkassess._memory.MAX_TABLE_ROWS", 100)
    with pytest.raises(la.TooLargeError, match=f"{result.n_pairs:,} pairs.*iter_pairs"):
        result.pairs()


def test_progress_is_shown_only_when_wanted(capsys):
    la.assess(GRAPH, n_resamples=50)
    assert capsys.readouterr().err == ""
    la.assess(GRAPH, n_resamples=50, progress=True)
    assert "Sampling" in capsys.readouterr().err


def test_a_result_survives_pickling(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.pairs().equals(result.pairs())
    assert copy.null(0, 1).equals(result.null(0, 1))


def best_pairs(_=None):
    return la.assess(GRAPH, n_resamples=300, rng=1).top()


def test_threads_get_the_same_answer(result):
    with ThreadPoolExecutor(4) as pool:
        assert all(table.equals(result.top()) for table in pool.map(best_pairs, range(8)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_the_same_answer(result):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(best_pairs).get(timeout=60).equals(result.top())


def test_ctrl_c_ends_a_call_that_would_take_hours(result):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        la.assess(skewed(500, 500, 30_000), n_resamples=100_000_000)
    signal.signal(signal.SIGINT, previous)
    assert best_pairs().equals(result.top())


def test_spans_tiers_and_wide_tallies_change_no_table(monkeypatch):
    def tables():
        result = la.assess(skewed(150, 300, 4000), n_resamples=100, rng=1)
        loose = {"alternative": "two-sided", "correction": "none", "max_resamples": 150}
        strict = {"correction": "holm", "max_resamples": 200}
        found = [result.top(40), result.pairs(), result.neighbors()]
        return [*found, result.backbone(**loose), result.undecided(**strict)]

    expected = tables()
    monkeypatch.setattr("linkassess._links.observed.CELLS_A_SPAN", 100)
    monkeypatch.setattr("linkassess._links.null.CELLS_A_TIER", 500)
    monkeypatch.setattr("linkassess._links.tally.MOST_NARROW_DRAWS", 20_000)
    for table, same in zip(tables(), expected, strict=True):
        assert len(table)
        pd.testing.assert_frame_equal(table, same, check_exact=True)
