"""Significant pairs: the corrections, the error rates and the ways out."""

import logging
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

import linkassess as la
from graphs import edge_set, from_pairs, graphs, skewed
from linkassess._links.backbone import CORRECTIONS

ALTERNATIVES = ["greater", "less", "two-sided"]


def planted(seed, groups=8, size=5, others=110, sites=500):
    """Each group of left nodes shares its own 25 sites, on top of noise with uneven degrees."""
    rng = np.random.default_rng(seed)
    nodes = groups * size + others
    matrix = rng.random((nodes, sites)) < rng.uniform(0.03, 0.15, (nodes, 1))
    in_group = np.arange(nodes)[:, None] // size == np.arange(sites) // 25
    matrix[: groups * size] |= in_group[: groups * size] & (
        rng.random((groups * size, sites)) < 0.9
    )
    return la.BipartiteGraph.from_matrix(matrix)


def all_pairs(result):
    return np.column_stack(np.triu_indices(len(result._space.labels), 1))


@given(
    graphs(25, ["bipartite", "undirected"]),
    st.sampled_from(CORRECTIONS),
    st.sampled_from(ALTERNATIVES),
    st.sampled_from([0.05, 0.31, 0.9]),
)
def test_corrections_agree_with_statsmodels_over_all_pairs(graph, correction, alternative, alpha):
    result = la.assess(graph, n_resamples=300, rng=1)
    options = {"alpha": alpha, "correction": correction, "alternative": alternative}
    table = result.backbone(**options, max_resamples=300)
    everything = result.score(all_pairs(result), alternative=alternative)
    everything["adjusted"] = everything["pvalue"]
    if correction != "none" and len(everything):
        everything["adjusted"] = multipletests(everything["pvalue"], method=correction)[1]
    expected = everything.query("adjusted <= @alpha").sort_values(["rank", "source", "target"])
    pd.testing.assert_frame_equal(table[expected.columns], expected.reset_index(drop=True))


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_corrections_agree_where_many_pairs_are_kept(correction):
    result = la.assess(planted(0, others=5), n_resamples=30_000, rng=1)
    table = result.backbone(correction=correction, alternative="two-sided")
    pvalues = result.score(all_pairs(result), alternative="two-sided")["pvalue"]
    adjusted = pvalues if correction == "none" else multipletests(pvalues, method=correction)[1]
    assert len(table) >= 30
    assert np.sort(table["adjusted"]) == pytest.approx(np.sort(adjusted[adjusted <= 0.05]))


@pytest.mark.parametrize(
    "graph",
    [skewed(80, 300, 6000), skewed(500, 900, 2500), skewed(300, 300, 1500, kind="undirected")],
    ids=["dense", "sparse", "undirected"],
)
def test_graphs_from_the_null_have_no_backbone(graph):
    """Of 20 right backbones, more than 5 have a pair less than 4 times in 10,000."""
    shares, sizes = [], []
    for seed, sample in enumerate(la.samples(graph, 20, rng=1)):
        result = la.assess(sample, n_resamples=1000, rng=seed)
        kept = [result.backbone(alpha=a, correction="none", max_resamples=1) for a in (0.01, 0.05)]
        shares.append([len(table) / result._space.n_pairs for table in kept])
        sizes.append(len(result.backbone()))
    assert (np.mean(shares, axis=0) <= [0.011, 0.053]).all()
    assert np.count_nonzero(sizes) <= 5


def test_planted_groups_are_found_with_few_false_discoveries():
    """The groups make other pairs rarer than chance, so the rate should be well under alpha."""
    rates = []
    for seed in range(5):
        table = la.assess(planted(seed), rng=seed).backbone()
        is_true = (table["source"] // 5 == table["target"] // 5) & (table["target"] < 40)
        assert is_true.sum() >= 0.9 * 80
        rates.append(1 - is_true.mean())
    assert np.mean(rates) <= 0.05


def test_a_signed_backbone_has_pairs_that_never_meet():
    graph = la.BipartiteGraph.from_matrix(np.kron(np.eye(2), np.ones((4, 30))))
    result = la.assess(graph, rng=1)
    table = result.backbone(alternative="two-sided")
    assert table.groupby(["sign", "observed"]).size().to_dict() == {(-1, 0): 16, (1, 30): 12}
    assert result.backbone(alternative="less")["sign"].tolist() == [-1] * 16


def test_undecided_pairs_get_more_samples_or_are_reported(caplog):
    result = la.assess(planted(0), n_resamples=130, rng=1)
    before, options = result.pairs(), {"correction": "bonferroni", "max_resamples": 200}
    with caplog.at_level(logging.WARNING, "linkassess"):
        few = result.backbone(**options)
    undecided = result.undecided(**options)
    assert few.empty
    assert few.attrs == {"samples": 130, "undecided": len(undecided)}
    assert f"leave {len(undecided)} pairs undecided" in caplog.text
    assert f"undecided ones {len(undecided)}." in result.summary(**options)
    # Bonferroni's p must fall to 0.05 / 11,175, and it falls in step with the samples.
    least = 130 * (11_175 / 0.05 - 1) / (1 / undecided["pvalue"] - 1)
    assert (undecided["samples_needed"] / least).between(1, 1.42).all()

    many = result.backbone()
    assert many.attrs["samples"] in [260, 520, 1040, 2080, 4160, 8320, 10_000]
    assert len(many) >= 78
    assert result.pairs().equals(before)
    assert many.equals(la.assess(planted(0), n_resamples=130, rng=1, workers=1).backbone())


def test_a_backbone_whose_size_is_still_in_doubt_gets_more_samples():
    sites = la.read_bipartite(Path(__file__).parents[1] / "examples/sites.csv", layout="matrix")
    result = la.assess(sites, n_resamples=1000, rng=1)
    coarse = result.backbone(alternative="two-sided", max_resamples=1000)
    fine = result.backbone(alternative="two-sided")
    assert (len(coarse), coarse.attrs["undecided"], len(fine)) == (27, 0, 28)


def test_more_samples_are_new_samples():
    """Had they come from a batch in use, they would repeat its draws."""
    result = la.assess(planted(0), n_resamples=25, rng=1)
    table = result.backbone(alpha=0.03, correction="none", max_resamples=50)
    assert table.attrs["samples"] == 50
    assert (table["expected"] != result.score(table)["expected"]).mean() > 0.8


@pytest.mark.parametrize(
    "graph", [from_pairs([]), from_pairs([(1, 1)]), from_pairs([(1, 1), (2, 1)])]
)
def test_an_empty_backbone_has_the_usual_columns(graph):
    usual = la.assess(planted(0), rng=1).backbone()
    result = la.assess(graph, rng=1)
    assert result.backbone().empty
    assert result.undecided().empty
    assert result.backbone().dtypes[2:].equals(usual.dtypes[2:])


def test_the_graph_and_its_file_keep_isolated_nodes_and_odd_labels(tmp_path):
    frame = pd.DataFrame(planted(0).to_scipy().toarray()).rename(lambda n: f'<"{n}" &\tZoë\r\n>')
    result = la.assess(la.BipartiteGraph.from_matrix(frame), rng=1)
    table, graph = result.backbone(alpha=0.01), result.backbone_graph(alpha=0.01)
    result.write_backbone(tmp_path / "backbone.graphml", alpha=0.01)
    read = networkx.read_graphml(tmp_path / "backbone.graphml")

    assert edge_set(graph) == set(zip(table["source"], table["target"], strict=True))
    assert set(graph.labels()) == set(read.nodes) == set(frame.index)
    assert all(node == name for node, name in read.nodes(data="label"))
    for row in table.to_dict("records"):
        assert read.edges[row.pop("source"), row.pop("target")] == row
    assert read.number_of_edges() == len(table) > 0


def test_a_label_that_xml_cannot_hold_is_refused(tmp_path):
    with pytest.raises(la.InputError, match="XML cannot hold"):
        la.assess(from_pairs([("a\x01", 1), ("b", 1)])).write_backbone(tmp_path / "out.graphml")
    assert not list(tmp_path.iterdir())


def test_the_summary_names_model_samples_seed_and_correction():
    text = la.assess(planted(0), n_resamples=1500, method="es", rng=77).summary(correction="holm")
    for words in ["fixed degree sequence", "1,500 samples", "seed 77", "Holm", "edge switching"]:
        assert words in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"alpha": 0}, "above 0 and below 1"),
        ({"alpha": float("nan")}, "above 0 and below 1"),
        ({"alpha": "0.05"}, "must be a number"),
        ({"correction": "fdr"}, "'fdr_bh'"),
        ({"alternative": "both"}, "'two-sided'"),
        ({"max_resamples": 0}, "at least 1"),
        ({"level": 0.1}, "'alpha'.*not 'level'"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(la.LinkAssessError, match=words):
        la.assess(from_pairs([(1, 1)])).undecided(**options)


@pytest.mark.parametrize("groups", [0, 1, 3, 40])
def test_the_figure_of_a_backbone_puts_partners_side_by_side(groups):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    edges = [
        (f"${name}$_{group}", (group, site))
        for group in range(groups)
        for name in "ab"
        for site in range(12)
    ]
    edges += [(f"filler {n}", (-1, n // 2)) for n in range(200)]
    figure = la.assess(from_pairs(edges), rng=1).plot_backbone(correction="none", alpha=0.001)
    figure.canvas.draw()
    shown = [label.get_text().partition("_")[2] for label in figure.axes[0].get_yticklabels()]
    assert len(shown) == min(2 * groups, 60)
    assert shown[::2] == shown[1::2]
    pyplot.close(figure)
