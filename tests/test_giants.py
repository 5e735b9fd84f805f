"""A giant neighbour's pairs are counted in bulk. Scoring every pair on its own must agree."""

import numpy as np
import pandas as pd
import pytest

import linkassess as la

NODES = 1400


@pytest.fixture(scope="module", params=[la.BipartiteGraph, la.Graph])
def result(request):
    rng = np.random.default_rng(0)
    giants = np.nonzero(rng.random((NODES, 3)) < [0.78, 0.8, 0.9])
    ends = np.hstack([giants, rng.integers(3, NODES, size=(2, NODES))])
    return la.assess(request.param.from_edges(*rng.permutation(NODES)[ends]), n_resamples=50, rng=1)


def every_pair(ranking, **options):
    labels = ranking._space.labels.to_numpy()
    return ranking.score(labels[np.column_stack(np.triu_indices(len(labels), 1))], **options)


@pytest.mark.parametrize("measure", [None, "jaccard", "adamic_adar"])
def test_the_best_pairs_are_those_of_a_full_sort(result, measure):
    ranking = la.similarity(result, measure) if measure else result
    table = every_pair(ranking).query("observed > 0")
    key = {"by": ["score" if measure else "rank", "source", "target"]}
    key["ascending"] = [not measure, True, True]
    expected = table.sort_values(**key, ignore_index=True)
    for k in (1, 3000):
        pd.testing.assert_frame_equal(ranking.top(k), expected.head(k))

    both_ways = pd.concat([table, table.rename(columns={"source": "target", "target": "source"})])
    best = both_ways.sort_values(**key).groupby("source").head(4)
    expected = best.sort_values("source", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(ranking.neighbors(k=4), expected)


def test_the_cells_hold_every_pair_once(result):
    table = every_pair(result)
    assert result.n_pairs == (table["observed"] > 0).sum() == sum(map(len, result.iter_pairs()))
    assert table["rank"].equals(table["rank"].rank(method="min").astype(int))


def test_a_pair_that_shares_only_a_giant_is_not_listed_as_sharing_nothing(result):
    found = result.backbone(alternative="less", correction="none", alpha=0.3, max_resamples=50)
    expected = every_pair(result, alternative="less").query("pvalue <= 0.3")
    columns = ["source", "target", "observed"]
    assert {0, 1} <= set(expected["observed"])
    assert np.array_equal(found[columns].sort_values(columns), expected[columns])
