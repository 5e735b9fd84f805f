"""Ground truths, and the judging of rankings by them."""

import io

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib import pyplot

import linkassess as la
from graphs import edge_set, from_pairs, graphs
from linkassess._rankings import evaluation
from linkassess._rankings.similarity import MEASURES

# Shared neighbours: ab 3; ac, bc and de 2; cd and ce 1; the other nine pairs none.
SETS = {"a": "123", "b": "123", "c": "124", "d": "45", "e": "45", "f": "6"}
RANKING = la.similarity(from_pairs([(n, x) for n in SETS for x in SETS[n]]), "cooccurrence")


def test_cases_worked_out_on_paper():
    """The 12 candidates have a, b or c, which leaves de out: ab, ac = bc, cd = ce, and 7 more."""
    truth = la.GroundTruth.from_pairs(["a", "c", "z"], ["b", "a", "a"])
    assert [la.ppv_k(RANKING, truth, k=k) for k in (None, 1, 3, 99)] == [3 / 4, 1, 2 / 3, 2 / 12]
    # a has b and c first; b has a first; c has a and b tied for its one place.
    assert la.ppv_k(RANKING, truth, local=True) == pytest.approx((1 + 1 + 1 / 2) / 3)

    second, third = 1 / np.log2(3), 1 / 2
    ndcg = (1 + (second + third) / 2) / (1 + second)
    row = la.evaluate({"count": RANKING}, truth).loc["count"]
    assert row.tolist() == pytest.approx([3 / 4, 5 / 6, ndcg, (10 + 9.5) / 20, 2, 1])


def test_a_true_pair_that_never_meets_ties_with_all_such():
    """Of the 9 candidates, ab and ac share a neighbour. Seven tie for the third place."""
    truth = la.GroundTruth.from_pairs(["a"], ["f"])
    assert la.ppv_k(RANKING, truth, k=3) == pytest.approx(1 / 7 / 3)


def plain_ppv(table, k):
    hits = table.groupby("score")["true"].transform("mean")
    return hits[table["score"].sort_values(ascending=False).index[:k]].mean()


@given(
    graphs(25, ["bipartite", "undirected"]),
    st.sampled_from(["z*", *MEASURES]),
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1),
    st.booleans(),
)
def test_all_measures_agree_with_a_table_of_all_candidates(graph, measure, pairs, missing):
    result = la.assess(graph, n_resamples=10, rng=0)
    n = len(result._space.labels)
    true = {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1] and max(pair) < n}
    missing &= isinstance(graph, la.Graph)
    true -= edge_set(graph) if missing else set()
    assume(true)
    ranking = result if measure == "z*" else la.similarity(result, measure)
    table = ranking.score(np.column_stack(np.triu_indices(n, 1)))
    table["score"] = -table["rank"] if measure == "z*" else table["score"]
    table["true"] = [pair in true for pair in zip(table["source"], table["target"], strict=True)]
    known = {node for pair in true for node in pair}
    table = table.query("source in @known or target in @known")
    table = table.query("~linked") if missing else table

    rows = [table[(table["source"] == node) | (table["target"] == node)] for node in known]
    hits = table.groupby("score")["true"].transform("mean")[
        table["score"].sort_values().index[::-1]
    ]
    discounts = 1 / np.log2(np.arange(len(table)) + 2)
    wins = np.sign(
        np.subtract.outer(*(table["score"][table["true"] == t].to_numpy() for t in (1, 0)))
    )
    expected = [
        plain_ppv(table, len(true)),
        np.mean([plain_ppv(row, row["true"].sum()) for row in rows]),
        hits @ discounts / discounts[: len(true)].sum(),
        (wins.mean() + 1) / 2 if wins.size else np.nan,
    ]
    truth = la.GroundTruth.from_pairs(*zip(*pairs, strict=True))
    found = la.evaluate({"it": ranking}, truth, missing=missing)
    assert found.iloc[0, :4].tolist() == pytest.approx(expected, nan_ok=True)


def test_a_hold_out_splits_the_edges_and_keeps_the_nodes():
    graph = la.Graph.from_edges(range(100), range(1, 101))
    rest, hidden = la.hold_out(graph, 0.25, rng=1)
    assert (rest.n_nodes, rest.n_edges, hidden.n_pairs) == (101, 75, 25)
    assert edge_set(rest) | edge_set(hidden._pairs) == edge_set(graph)
    with pytest.raises(la.InputError, match="none is missing"):
        la.evaluate({"it": la.similarity(graph, "lift")}, hidden, missing=True)


def test_far_discounts_equal_their_sum():
    places = np.array([0, 7, 100_000, 100_001, 3_000_000])
    sums = np.append(0, np.cumsum(1 / np.log2(np.arange(3_000_000) + 2)))
    assert evaluation._discounts_to(places.astype(float)) == pytest.approx(sums[places], rel=1e-10)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("node,group\na,1\nb,1\nb,2\nc,2\nc,2\nd,3", {}),
        ("Complexes\n\nnote;GROUP;Node\n;1;a\n;1;b\n;2;b\n;2;c", {}),
        ("source\ttarget\nb\ta\nb\tc\na\tb\nd\td", {}),
        ("a b\nb c", {"layout": "pairs"}),
        ("gene,complex\na,1\nb,1\nb,2\nc,2", {"layout": "groups"}),
    ],
)
def test_a_truth_is_read_from_groups_or_pairs(text, options):
    truth = la.GroundTruth.read(io.StringIO(text), **options)
    assert edge_set(truth._pairs) == {("a", "b"), ("b", "c")}
    assert (truth.n_pairs, len(truth.pairs())) == (2, 2)


@pytest.mark.parametrize(
    ("text", "layout", "words"),
    [
        ("node,group\na,1\nb,NA\nc,NA", None, "'NA' may stand for no group"),
        ("source,target,label\na,b,1\nc,d,0", None, "may mark false pairs"),
        ("1 2 3 4\n5 6\n7 8 9", "groups", "differs in length"),
        ("node,group\na,1\nb,1", "pairs", "its header says groups"),
    ],
)
def test_a_truth_that_may_mean_something_else_is_refused(text, layout, words):
    with pytest.raises(la.InputError, match=words):
        la.GroundTruth.read(io.StringIO(text), layout=layout)


def test_accents_match_in_either_form():
    ranking = la.similarity(from_pairs([("Zo\u00eb", 0), ("b", 0), ("c", 1)]), "jaccard")
    scores = la.evaluate({("a", 1): ranking}, la.GroundTruth.from_pairs(["Zoe\u0308"], ["b"]))
    assert scores[["ppv_k", "dropped_nodes"]].to_numpy().tolist() == [[1, 0]]


def test_integer_ids_match_their_text():
    ranking = la.similarity(from_pairs([("1", 0), ("2", 0), ("x", 1)]), "jaccard")
    assert la.ppv_k(ranking, la.GroundTruth.from_pairs([1], [2])) == 1


def test_convergence_rises_with_the_chain():
    """Before any round, the planted pairs look like all others with their degrees."""
    rng = np.random.default_rng(0)
    matrix = rng.random((40, 600)) < np.linspace(0.05, 0.6, 40)[:, None]
    matrix[1::2] = np.where(rng.random((20, 600)) < 0.4, matrix[::2], matrix[1::2])
    result = la.assess(la.BipartiteGraph.from_matrix(matrix), n_resamples=300, rng=1)
    truth = la.GroundTruth.from_groups(range(40), np.arange(40) // 2)
    curves = la.convergence(result, truth)
    assert curves.by_samples[300] == la.ppv_k(result, truth) > 0.9
    assert curves.by_rounds[0] < 0.3 < 0.9 < curves.by_rounds.iloc[-1]

    figures = [curves.plot(), result.plot(), result.plot_null(0, 1)]
    assert figures[0].axes[1].lines[0].get_ydata().tolist() == curves.by_rounds.tolist()
    assert figures[1].axes[0].collections[0].get_array().sum() == 40 * 39 / 2
    assert figures[2].axes[0].lines[0].get_xdata()[0] == (matrix[0] & matrix[1]).sum()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: la.GroundTruth.read(io.StringIO("a,b\nb,c")), "give the layout"),
        (lambda: la.GroundTruth.from_groups([1, 2], [1]), "nodes has 2 labels but groups has 1"),
        (lambda: la.GroundTruth.from_groups(range(20_000), [0] * 20_000), "at most 100,000,000"),
        (
            lambda: la.ppv_k(RANKING, la.GroundTruth.from_pairs([1], [2])),
            r"it has \['1'\], the graph",
        ),
        (lambda: la.ppv_k(RANKING, [("a", "b")]), "truth must be a GroundTruth"),
        (lambda: la.ppv_k(RANKING.top(), None), "Assessment or Similarity, not DataFrame"),
        (lambda: la.ppv_k(RANKING, None, k=0), "k must be at least 1"),
        (lambda: la.evaluate([RANKING], None), "must map names"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(la.LinkAssessError, match=words):
        call()
