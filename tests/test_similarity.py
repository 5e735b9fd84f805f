"""The classic measures, against NetworkX and SciPy."""

import pickle

import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import distance

import linkassess as la
from graphs import from_pairs, graphs, skewed
from linkassess import _core
from linkassess._rankings.similarity import MEASURES, NULL_MEASURES

GRAPH_MEASURES = [name for name in MEASURES if name not in NULL_MEASURES]


def reference(graph, measure, side="left"):
    """The score of each pair, in the order of `triu_indices`."""
    matrix = graph.to_scipy().toarray()
    matrix = matrix if side == "left" else matrix.T
    (nodes, n), (i, j) = matrix.shape, np.triu_indices(len(matrix), 1)
    a, b, c = matrix.sum(axis=1)[i], matrix.sum(axis=1)[j], (matrix @ matrix.T)[i, j]
    if measure in ("cosine", "pearson"):
        return 1 - distance.pdist(matrix, "cosine" if measure == "cosine" else "correlation")
    if measure in ("cooccurrence", "lift", "hypergeometric"):
        surprise = -stats.hypergeom.logsf(c - 1, n, a, b) if measure == "hypergeometric" else 0
        return {"cooccurrence": c, "lift": c * n / (a * b), "hypergeometric": surprise}[measure]
    other = networkx.empty_graph(nodes)
    other.add_edges_from((int(row), nodes + int(column)) for row, column in np.argwhere(matrix))
    index = getattr(networkx, f"{measure}_{'coefficient' if measure == 'jaccard' else 'index'}")
    return [score for *_, score in index(other, list(zip(i.tolist(), j.tolist(), strict=True)))]


@pytest.mark.parametrize("measure", GRAPH_MEASURES)
@pytest.mark.parametrize(
    ("graph", "side"),
    [
        (skewed(30, 400, 5000), "left"),
        (skewed(12, 40, 400), "right"),
        (skewed(40, 40, 600, kind="undirected"), "left"),
    ],
    ids=["left", "right", "undirected"],
)
def test_scores_agree_with_other_libraries(graph, side, measure):
    with np.errstate(invalid="ignore"):
        expected = np.nan_to_num(reference(graph, measure, side))
    ranking = la.similarity(graph, measure, side=side)
    table = ranking.score(np.column_stack(np.triu_indices(len(ranking._space.labels), 1)))
    assert table["score"].to_numpy() == pytest.approx(expected, rel=1e-9, abs=1e-11)


def test_a_tail_too_small_for_a_float_keeps_its_logarithm():
    graph = la.BipartiteGraph.from_matrix(np.kron(np.eye(2), np.ones((2, 3000))))
    score = la.similarity(graph, "hypergeometric").top(1)["score"][0]
    assert score == pytest.approx(-stats.hypergeom.logpmf(3000, 6000, 3000, 3000))


@given(graphs(130, ["bipartite", "undirected"]), st.sampled_from(MEASURES), st.integers(0, 30))
def test_all_queries_tell_the_same_story(graph, measure, k):
    ranking = la.similarity(la.assess(graph, n_resamples=5, rng=0), measure)
    both_ways = np.argwhere(~np.eye(len(ranking._space.labels), dtype=bool))
    everything = ranking.score(both_ways)
    assert np.isfinite(everything["score"]).all()
    ranked = everything.query("observed > 0").sort_values("score", ascending=False, kind="stable")

    top = ranked.query("source < target").head(k)
    each = ranked.sort_values("source", kind="stable").groupby("source").head(k)
    for table, expected in [(ranking.top(k), top), (ranking.neighbors(k=k), each)]:
        pd.testing.assert_frame_equal(table, expected.reset_index(drop=True), check_exact=True)
    assert ranking.neighbors(0, k).equals(ranking.neighbors(k=k).query("source == 0"))


def test_leverage_and_z_come_from_the_assessment():
    result = la.assess(skewed(20, 60, 300), n_resamples=50, rng=1)
    pairs = result.pairs()
    assert la.similarity(result, "z").score(pairs)["score"].equals(pairs["z"])
    leverage = pickle.loads(pickle.dumps(la.similarity(result, "leverage")))
    assert leverage.score(pairs)["score"].equals(pairs["observed"] - pairs["expected"])


@pytest.mark.parametrize("measure", GRAPH_MEASURES)
def test_workers_and_instruction_sets_change_nothing(measure, monkeypatch):
    graph = skewed(700, 300, 20_000)
    expected = la.similarity(graph, measure, workers=1)
    expected = expected.neighbors(), expected.top(500)
    for instruction_set in _core.instruction_sets():
        monkeypatch.setenv("LINKASSESS_SIMD", instruction_set)
        ranking = la.similarity(graph, measure, workers=3)
        assert all(map(pd.DataFrame.equals, expected, (ranking.neighbors(), ranking.top(500))))


def test_the_best_of_twenty_billion_pairs_needs_no_look_at_the_rest():
    leaves = np.append(np.arange(200_000), [77, 99])
    graph = la.BipartiteGraph.from_edges(leaves, np.append(np.zeros(200_000, int), [1, 1]))
    ranking = la.similarity(graph, "cooccurrence")
    assert ranking.top(2).to_numpy().tolist() == [[77, 99, 2, 2], [0, 1, 1, 1]]
    with pytest.raises(la.TooLargeError, match="19,999,900,000 pairs"):
        ranking.top(10**12)


def test_only_a_table_that_could_pass_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("linkassess._memory.MAX_TABLE_ROWS", 50)
    monkeypatch.setattr("linkassess._links.pairs.FEW_ROWS", 0)
    twos, star = (
        from_pairs([(n, n // 2) for n in range(40)]),
        from_pairs([(n, 0) for n in range(40)]),
    )
    assert len(la.similarity(twos, "lift").neighbors(k=None)) == 40
    with pytest.raises(la.TooLargeError, match="smaller k"):
        la.similarity(star, "lift").neighbors(k=2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda graph: la.similarity(graph, "dice"), "'jaccard'.*not 'dice'"),
        (lambda graph: la.similarity(graph, "z"), "pass the result of assess"),
        (lambda graph: la.similarity(la.assess(graph), "z", side="right"), "the assessed one"),
        (lambda graph: la.similarity(from_pairs([], "directed"), "lift"), "not DiGraph"),
        (lambda graph: la.similarity(graph, "lift").neighbors(9), "no node 9"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(la.LinkAssessError, match=words):
        call(from_pairs([(1, 1), (2, 1)]))
