"""What holds on every graph."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import linkassess as la
from graphs import edge_set, graphs, skewed
from linkassess import _core


def all_pairs(graph):
    return np.column_stack(np.triu_indices(graph.n_left, 1))


@given(graphs(600, ["bipartite", "undirected"]), st.sampled_from(["left", "right"]))
def test_cooccurrence_equals_the_sparse_product(graph, side):
    side = "left" if isinstance(graph, la.Graph) else side
    matrix = graph.to_scipy() if side == "left" else graph.to_scipy().T
    product = sparse.triu(matrix @ matrix.T, k=1).tocoo()
    expected = sorted(zip(product.row, product.col, product.data, strict=True))
    table = la.assess(graph, side=side, n_resamples=1, rng=0).pairs()
    assert sorted(table[["source", "target", "observed"]].itertuples(index=False)) == expected


@given(graphs(16), st.integers(1, 30))
def test_every_sample_keeps_the_sum_of_cooccurrences(graph, samples):
    """With at most 16 nodes, every node is counted in every sample."""
    table = la.assess(graph, n_resamples=samples, rng=0).score(all_pairs(graph))
    degrees = graph.degrees("right")
    wedges = (degrees * (degrees - 1) // 2).sum()
    assert table["observed"].sum() == wedges
    assert table["expected"].sum() == pytest.approx(wedges, rel=1e-12)


@given(graphs(60), st.integers(0, 40))
def test_all_queries_tell_the_same_story(graph, k):
    result = la.assess(graph, n_resamples=20, rng=0)
    everything = result.score(all_pairs(graph)).sort_values(["rank", "source", "target"])
    assert np.isfinite(everything["z"]).all()
    assert everything["pvalue"].between(0, 1, inclusive="right").all()
    assert everything["rank"].equals(everything["rank"].rank(method="min").astype("int64"))

    pairs = result.pairs()
    pd.testing.assert_frame_equal(pairs, everything.query("observed > 0").reset_index(drop=True))
    pd.testing.assert_frame_equal(result.top(k), pairs.head(k))
    pd.testing.assert_frame_equal(
        result.neighbors(0, k), pairs.query("source == 0").head(k).reset_index(drop=True)
    )
    assert result.n_pairs == len(pairs)
    each = [result.neighbors(node, k) for node in graph.labels("left")]
    pd.testing.assert_frame_equal(result.neighbors(k=k), pd.concat(each, ignore_index=True))


@given(graphs(40, ["undirected"]), st.integers(0, 30))
def test_links_are_marked_and_listed(graph, k):
    result = la.assess(graph, n_resamples=20, rng=0)
    everything = result.score(np.column_stack(np.triu_indices(graph.n_nodes, 1)))
    assert edge_set(graph) == set(everything.query("linked").set_index(["source", "target"]).index)
    assert result.score(graph.edges()[["target", "source"]].to_numpy())["linked"].all()

    missing = result.pairs().query("not linked").head(k)
    pd.testing.assert_frame_equal(result.missing_links(k), missing.reset_index(drop=True))
    spurious = (
        everything.query("linked").sort_values("rank", ascending=False, kind="stable").head(k)
    )
    pd.testing.assert_frame_equal(result.spurious_links(k), spurious.reset_index(drop=True))


def test_streamed_chunks_hold_every_pair_once():
    result = la.assess(skewed(1500, 200, 6000), n_resamples=5, rng=0)
    chunks = list(result.iter_pairs(chunk_size=50_000))
    assert len(chunks) > 2
    assert max(map(len, chunks)) == 50_000
    streamed = pd.concat(chunks).sort_values(["rank", "source", "target"], ignore_index=True)
    pd.testing.assert_frame_equal(streamed, result.pairs())


@pytest.mark.parametrize(
    "graph",
    [
        skewed(700, 300, 30_000),
        skewed(100, 3000, 20_000),
        skewed(4000, 9000, 20_000),
        skewed(3000, 3000, 9000, kind="undirected"),
    ],
    ids=["dense", "narrow", "sparse", "undirected"],
)
def test_one_seed_gives_one_table_for_any_workers_and_instruction_set(graph, monkeypatch):
    expected = la.assess(graph, n_resamples=130, rng=7, workers=1)
    for workers, instruction_set in enumerate(_core.instruction_sets(), start=2):
        monkeypatch.setenv("LINKASSESS_SIMD", instruction_set)
        result = la.assess(graph, n_resamples=130, rng=7, workers=workers)
        assert result.diagnostics == expected.diagnostics
        pd.testing.assert_frame_equal(result.pairs(), expected.pairs(), check_exact=True)
    assert not la.assess(graph, n_resamples=130, rng=8).top().equals(expected.top())


def test_the_order_of_the_input_does_not_matter():
    frame = pd.DataFrame(skewed(30, 40, 300).to_scipy().toarray())
    shuffled = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    tables = [la.assess(la.BipartiteGraph.from_matrix(f), rng=1).pairs() for f in (frame, shuffled)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)
