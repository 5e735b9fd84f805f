"""Public data sets, if LINKASSESS_DATA names their folder."""

import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linkassess as la
from linkassess._cli import main
from linkassess._links.null import PooledNull
from linkassess._links.sampling import tally_of
from linkassess._resources import Effort


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("bipartite/davis.csv", {}, (18, 14, 89)),
        ("bipartite/groceries.csv", {"layout": "baskets"}, (169, 9835, 43_367)),
        ("bipartite/retail.dat.gz", {"layout": "baskets"}, (16_470, 88_162, 908_576)),
        ("bipartite/senate114.csv", {"layout": "matrix"}, (100, 3589, 22_910)),
        (
            "bipartite/drug-targets.tsv",
            {"left": "drugbank_id", "right": "GeneID"},
            (1048, 600, 2991),
        ),
        ("bipartite/movielens-small/ratings.csv", {"left": "movieId"}, (9724, 610, 100_836)),
        ("formats/M_PL_010.csv", {"layout": "matrix"}, (31, 76, 456)),
        ("formats/out.moreno_crime_crime", {}, (829, 551, 1476)),
        ("formats/ash219.mtx", {}, (219, 85, 438)),
        ("formats/sandi.net", {}, (314, 360, 613)),
        ("formats/M_PA_003.xlsx", {"layout": "matrix"}, (34, 41, 238)),
    ],
)
def test_files_read_to_their_published_size(data, name, options, size):
    graph = la.read_bipartite(data / name, **options)
    assert (graph.n_left, graph.n_right, graph.n_edges) == size


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("graphs/ca-HepTh.txt", (9877, 25_973)),
        ("graphs/wiki-Vote.txt", (7115, 100_762)),
        ("graphs/soc-Epinions1.txt.gz", (75_879, 405_740)),
        ("graphs/web-NotreDame.txt.gz", (325_729, 1_090_108)),
        ("graphs/yeast-collins.txt", (1622, 9074)),
        ("formats/soc-dolphins.mtx", (62, 159)),
        ("formats/DD21.mtx", (5748, 14_267)),
        ("formats/quakers-network.graphml", (96, 162)),
    ],
)
def test_one_mode_files_read_to_their_published_size(data, name, size):
    graph = la.read_graph(data / name)
    assert (graph.n_nodes, graph.n_edges) == size


@pytest.mark.parametrize(
    ("name", "options", "truth", "expected"),
    [
        (
            "bipartite/movielens-small/ratings.csv",
            {"left": "movieId", "weight": "rating", "min_weight": 4},
            "bipartite/movielens-small/franchises.csv",
            [0.107, 0.012, 0.012],
        ),
        (
            "bipartite/drug-targets.tsv",
            {"left": "drugbank_id", "right": "GeneID"},
            "bipartite/drug-classes.csv",
            [0.257, 0.332, 0.200],
        ),
        ("graphs/yeast-collins.txt", {}, "graphs/yeast-complexes.csv", [0.593, 0.590, 0.425]),
    ],
)
def test_ppv_matches_an_independent_implementation(data, name, options, truth, expected):
    graph = (la.read_bipartite if options else la.read_graph)(data / name, **options)
    rankings = [
        la.assess(graph, rng=1),
        *(la.similarity(graph, m) for m in ("jaccard", "cooccurrence")),
    ]
    truth = la.GroundTruth.read(data / truth)
    assert [la.ppv_k(ranking, truth) for ranking in rankings] == pytest.approx(expected, abs=0.015)


def test_groceries_match_a_long_independent_chain(data):
    """Ten seeds are averaged, as one run's error for hubs varies by about 10% by chance."""
    graph = la.read_bipartite(data / "bipartite/groceries.csv", layout="baskets")
    reference = pd.read_csv(data / "reference/groceries-null.csv")
    hubs = graph.degrees("left").nlargest(20).index
    of_hubs = reference["source"].isin(hubs) & reference["target"].isin(hubs)
    p = reference["pvalue"]

    squared_errors = []
    for seed in range(10):
        table = la.assess(graph, n_resamples=1000, rng=seed).score(reference)
        assert table["observed"].equals(reference["observed"])
        assert (table["pvalue"] - p).abs().max() <= 0.10
        squared_errors.append(np.square(table["pvalue"] - p)[of_hubs].mean())
    independent = (p * (1 - p))[of_hubs].mean() / 1000
    assert np.sqrt(np.mean(squared_errors) / independent) <= 1.3


def test_the_first_sample_of_movielens_is_already_unbiased(data):
    """Rare films crowd on heavy users here, and undoing that moves all hubs' overlaps together.

    The limit is over 4 standard errors: false alarms below 1e-4.
    """
    graph = la.read_bipartite(data / "bipartite/movielens-small/ratings.csv", left="movieId")
    pairs = list(combinations(graph.degrees("left").nlargest(20).index, 2))
    result = la.assess(graph, n_resamples=2000, rng=1)
    one_each = replace(result._schedule, batch=1)
    tally = tally_of(result._observation, one_each, 600, Effort())
    null = PooledNull(result._observation, tally)
    firsts = la.Assessment(null, one_each, result.diagnostics, Effort()).score(pairs)
    later = result.score(pairs)
    assert abs(((firsts["expected"] - later["expected"]) / later["std"]).mean()) < 0.06


def test_film_series_lead_in_movielens(data):
    folder = data / "bipartite/movielens-small"
    arguments = ["assess", str(folder / "ratings.csv"), "--labels", str(folder / "movies.csv")]
    outcome = CliRunner().invoke(main, [*arguments, "--left=movieId", "--right=userId", "--seed=1"])
    table = pd.read_csv(io.StringIO(outcome.stdout))
    series = table[["source", "target"]].head(6).map(lambda title: title[:9])
    assert len(table) == 20
    assert series["source"].equals(series["target"])
    assert sorted(series["source"][:4]) == ["Kill Bill", "Lord of t", "Lord of t", "Lord of t"]
    assert sorted(series["source"][4:]) == ["Godfather", "Star Wars"]


def test_the_best_pairs_of_films_are_those_that_the_readme_names(data):
    folder = data / "bipartite/movielens-small"
    graph = la.read_bipartite(
        folder / "ratings.csv", left="movieId", right="userId", weight="rating", min_weight=4
    )
    titles = pd.read_csv(folder / "movies.csv", index_col="movieId")["title"]
    best = la.assess(graph, rng=1).top(5)[["source", "target"]].map(lambda film: titles[film][:9])
    assert graph.n_edges == 48_580
    assert best["source"].tolist() == best["target"].tolist()
    assert best["source"].tolist() == ["Lord of t"] * 3 + ["Godfather", "Kill Bill"]


def test_a_bipartite_fit_that_is_far_off_is_reported(data):
    graph = la.read_bipartite(
        data / "bipartite/drug-targets.tsv", left="drugbank_id", right="GeneID"
    )
    with pytest.warns(RuntimeWarning, match="metamorphosis of about 0.2.*, not 0.838"):
        la.BipartiteBTER.fit(graph)
