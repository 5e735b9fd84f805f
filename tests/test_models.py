"""What all models share, and the laws of Chung-Lu and Kronecker graphs.

Each statistical check has a false-alarm rate of at most one in a million.
"""

import json
import pickle
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

import linkassess as la
from graphs import edge_set, graphs, skewed
from linkassess import _core
from linkassess._resources import Effort

FALSE_ALARM = 1e-6
STORED = Path(__file__).with_name("stored")
DEGREES, COUNTS = [1, 2, 5, 12, 40, 300], [30_000, 20_000, 20_000, 10_000, 5000, 500]
BY_DEGREE = dict(zip(DEGREES, COUNTS, strict=True))
# Each has several units.
MODELS = {
    "bter": la.BTER(BY_DEGREE, 0.3),
    "textbook": la.BTER(BY_DEGREE, 0.3, calibrate=False),
    "chung-lu": la.ChungLu(np.random.default_rng(0).permutation(np.repeat(DEGREES, COUNTS))),
    "kronecker": la.Kronecker(15, noise=0.1),
    "directed-kronecker": la.Kronecker(15, initiator=[0.5, 0.3, 0.1, 0.1], directed=True),
    "reciprocal": la.ReciprocalChungLu(DEGREES, DEGREES, DEGREES, counts=COUNTS),
    "bipartite": la.BipartiteBTER(BY_DEGREE, 0.2, BY_DEGREE, 0.1),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def assert_simple(graph):
    """The constructor sorts and removes loops and repeats, so it must find nothing to do."""
    sources, targets = graph.edges().to_numpy().T
    assert type(graph).from_edges(sources, targets).edges().equals(graph.edges())


def assert_chances(model, chances, runs=3000, **options):
    """Each cell of the matrix is an edge as often as it should be."""
    seen = sum(model.generate(rng=seed, **options).to_scipy() for seed in range(runs)).toarray()
    tails = np.minimum(
        stats.binom.cdf(seen, runs, chances), stats.binom.sf(seen - 1, runs, chances)
    )
    assert tails.min() > FALSE_ALARM / 2 / seen.size


@each_model
def test_one_seed_gives_one_simple_graph(model, monkeypatch):
    graph = model.generate(rng=1, workers=1)
    assert_simple(graph)
    assert not model.generate(rng=2).edges().equals(graph.edges())
    for workers, instruction_set in enumerate(_core.instruction_sets(), start=2):
        monkeypatch.setenv("LINKASSESS_SIMD", instruction_set)
        assert model.generate(rng=1, workers=workers).edges().equals(graph.edges())


@each_model
def test_units_drawn_alone_share_no_edge(model):
    generator, resources = _core.Generator(model._plan(1, None)), Effort().resources()
    units = generator.units()
    assert units > 2
    parts = np.hstack([generator.edges(unit, unit + 1, resources) for unit in range(units)])
    assert np.array_equal(parts[:, np.lexsort(parts[::-1])], generator.edges(0, units, resources))


@each_model
def test_shuffling_only_renames(model):
    def degrees(shuffle):
        return np.diff(model.generate(rng=1, shuffle=shuffle).to_scipy().indptr)

    kept, shuffled = degrees(False), degrees(True)
    assert np.array_equal(np.sort(kept), np.sort(shuffled))
    test = stats.spearmanr(shuffled, np.arange(len(shuffled)))
    assert test.pvalue > FALSE_ALARM


@each_model
def test_a_saved_or_pickled_model_gives_the_same_graph(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < 60_000
    for copy in (la.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert repr(copy) == repr(model)
        assert copy.generate(rng=1).edges().equals(model.generate(rng=1).edges())


@pytest.mark.parametrize("path", sorted(STORED.glob("model-1-*.json")), ids=lambda path: path.stem)
def test_files_of_version_1_keep_opening(path, tmp_path):
    model, stored = la.load_model(path), json.loads(path.read_text())
    assert type(model).__name__ == stored["model"]
    model.save(tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_text())["parameters"]
    # Compressed bytes may differ between versions of zlib.
    assert again | {"classes": None} == stored["parameters"] | {"classes": None}
    if "classes" in again:
        assert model.generate(rng=1).degrees().idxmax() == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda about: about | {"version": 2}, "newer linkassess"),
        (lambda about: about | {"model": "Model"}, "damaged"),
        (lambda about: [about], "damaged"),
        (
            lambda about: about | {"parameters": about["parameters"] | {"classes": "AAAA"}},
            "damaged",
        ),
        (lambda about: about | {"parameters": about["parameters"] | {"nodes": [-1]}}, "from 0 up"),
    ],
)
def test_a_bad_file_is_refused(change, message, tmp_path):
    path = tmp_path / "model.json"
    la.ChungLu([1, 2, 1]).save(path)
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    with pytest.raises(la.InputError, match=message):
        la.load_model(path)


@pytest.mark.filterwarnings("ignore:BTER cannot meet")
@given(graphs(30, ["undirected", "directed", "bipartite"]))
def test_any_graph_can_be_fitted(graph):
    fits = {
        la.Graph: [la.BTER.fit, lambda g: la.BTER.fit(g, calibrate=False), la.ChungLu.fit],
        la.DiGraph: [la.ReciprocalChungLu.fit],
        la.BipartiteGraph: [la.BipartiteBTER.fit],
    }
    for fit in fits[type(graph)]:
        generated = fit(graph).generate(rng=1)
        assert type(generated) is type(graph)
        assert_simple(generated)


def test_chung_lu_links_each_pair_by_the_product_of_its_degrees():
    """The products run from 0 to above 1, so they meet every way of drawing."""
    degrees = np.array([3, 0.2, 14, 1, 1, 0, 7.5, 2, 2, 2, 12, 1, 5, 0.5, 3, 3])
    chances = np.minimum(np.outer(degrees, degrees) / degrees.sum(), 1)
    assert_chances(la.ChungLu(degrees), chances * (1 - np.eye(16)), runs=10_000)


def test_chung_lu_thins_exactly():
    """Unthinned, the 4 million pairs at 0.1 would have a chance of 0.105."""
    graph = la.ChungLu([1200, 500], counts=[2000, 2000]).generate(rng=1)
    graph_matrix = graph.to_scipy()
    for rows, columns, chance in [(0, 2000, 600 / 3400), (2000, 2000, 250 / 3400)]:
        edges = graph_matrix[rows : rows + 2000, columns:].sum() // (1 + (rows == columns))
        pairs = 2000 * 1999 // 2 if rows == columns else 2000 * 2000
        assert stats.binomtest(edges, pairs, chance).pvalue > FALSE_ALARM / 2


@pytest.mark.parametrize("directed", [False, True])
def test_kronecker_cells_have_the_chances_of_their_paths(directed):
    initiator = np.array([[0.5, 0.25], [0.15, 0.1]])
    cells = reduce(np.kron, [initiator] * 3)
    cells = (cells if directed else cells + cells.T) * (1 - np.eye(8))
    model = la.Kronecker(3, edge_factor=2, initiator=initiator, directed=directed)
    assert_chances(model, 1 - (1 - cells) ** 16, shuffle=False)


@pytest.mark.parametrize("directed", [False, True])
def test_kronecker_squares_get_their_share_of_many_draws(directed):
    """So sparse that there are next to no repeats, and the highest and lowest bits both tell."""
    initiator = np.array([[0.3, 0.35], [0.15, 0.2]])
    model = la.Kronecker(24, edge_factor=0.1, initiator=initiator, directed=directed)
    ends = model.generate(rng=1, shuffle=False).edges().to_numpy().T
    rows, columns = (ends >> 22) * 2 + ends % 2
    cells, seen = reduce(np.kron, [initiator] * 3), np.bincount(8 * rows + columns).reshape(8, 8)
    if not directed:
        cells, seen = (np.triu(a + a.T, 1) + np.diag(a.diagonal()) for a in (cells, seen))
    assert stats.chisquare(seen[cells > 0], seen.sum() * cells[cells > 0]).pvalue > FALSE_ALARM


@pytest.mark.parametrize(("scale", "share"), [(16, 0.2863), (20, 0.3837)])
def test_kronecker_isolates_the_known_share_of_nodes(scale, share):
    isolated = (la.Kronecker(scale).generate(rng=1).degrees() == 0).mean()
    assert isolated == pytest.approx(share, abs=5 * np.sqrt(share * (1 - share) / 2**scale))


def test_noise_removes_the_waves_from_kronecker_degrees():
    def waviness(noise, seed):
        degrees = la.Kronecker(17, noise=noise).generate(rng=seed).degrees()
        counts, _ = np.histogram(degrees, np.geomspace(32, 1024, 16))
        return np.abs(np.diff(np.log(counts + 1), 2)).mean()

    assert max(waviness(0.1, seed) for seed in range(3)) < waviness(0, 0) / 5


def test_kronecker_fits_the_size_of_a_graph():
    graph = skewed(3000, 3000, 50_000, kind="directed")
    generated = la.Kronecker.fit(graph).generate(rng=1)
    assert (type(generated), generated.n_nodes) == (la.DiGraph, 4096)
    assert generated.n_edges == pytest.approx(graph.n_edges, rel=0.02)


def assert_keeps_reciprocity(graph):
    generated = la.ReciprocalChungLu.fit(graph).generate(rng=1)
    real, found = (la.directed_triangles(each).reciprocity for each in (graph, generated))
    assert found == pytest.approx(real, abs=0.02)
    assert generated.n_edges == pytest.approx(graph.n_edges, rel=0.03)
    for direction in ("in", "out"):
        assert np.corrcoef(graph.degrees(direction), generated.degrees(direction))[0, 1] > 0.8


@pytest.mark.parametrize("name", ["wiki-Vote.txt", "soc-Epinions1.txt.gz", "web-NotreDame.txt.gz"])
def test_reciprocity_of_real_graphs_is_kept(data, name):
    assert_keeps_reciprocity(la.read_graph(data / "graphs" / name, directed=True))


def test_reciprocity_is_kept_where_chance_alone_would_change_it():
    dense = skewed(400, 400, 60_000, kind="directed")
    assert_keeps_reciprocity(dense)
    one_way = [(a, b) if (a + b) % 2 else (b, a) for a, b in edge_set(dense.to_undirected())]
    assert_keeps_reciprocity(la.DiGraph.from_edges(*zip(*one_way, strict=True)))


def test_bipartite_blocks_follow_the_published_formulas():
    """Degrees 4 and 6 give blocks of 6 by 8 nodes, of density (3 * 0.01 / 0.7) ** 0.25."""
    model = la.BipartiteBTER({4: 60_000}, 0.2, {6: 40_000}, 0.1, calibrate=False)
    left, right = model.generate(rng=1, shuffle=False).edges().to_numpy().T
    inside = np.count_nonzero(left // 6 == right // 8)
    assert stats.binomtest(inside, 5000 * 48, (0.03 / 0.7) ** 0.25).pvalue > FALSE_ALARM
    assert len(left) == pytest.approx(240_000, rel=0.01)


def test_bipartite_blocks_leave_out_what_hubs_close_by_chance():
    graph = skewed(2000, 2000, 40_000)
    models = (la.BipartiteBTER.fit(graph, calibrate=calibrate) for calibrate in (True, False))
    ours, published = (la.clustering(model.generate(rng=1)).metamorphosis for model in models)
    real = la.clustering(graph).metamorphosis
    assert 0.75 * real < ours < 1.25 * real < published


def test_bipartite_bter_has_about_the_metamorphosis_that_was_asked_for():
    model = la.BipartiteBTER({10: 3000}, 0.3, {6: 5000}, 0.3)
    fitted = la.BipartiteBTER.fit(model.scaled(4).generate(rng=1)).by_degree
    assert fitted["nodes"].groupby("side").sum().tolist() == [12_000, 20_000]
    assert fitted["metamorphosis"][[("left", 10), ("right", 6)]].between(0.25, 0.35).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: la.ChungLu([1, -1, 1]), "degrees must be numbers from 0 up, not -1"),
        (lambda: la.ChungLu([1, np.nan, 1]), "not nan"),
        (lambda: la.ChungLu([5, 5, 5]), "does not fit"),
        (lambda: la.ChungLu({3: 10}), "give the nodes of each as counts"),
        (lambda: la.ChungLu([1, 2], counts=[3]), "same length"),
        (lambda: la.ChungLu([1], counts=[1e30]), "number of nodes"),
        (lambda: la.ChungLu([1000], counts=[10**9]).generate(), "number of edges"),
        (lambda: la.BTER({5: 3}, 0.5), "does not fit"),
        (lambda: la.BTER({2: -3}, 0.5), "degree_counts must be whole"),
        (lambda: la.BTER({-2: 3}, 0.5), "degrees of degree_counts"),
        (lambda: la.BTER(pd.Series([3, 3], [2, 2]), 0.5), "degree twice"),
        (lambda: la.BTER({2: 9}, np.nan), "clustering must be at least 0"),
        (lambda: la.BTER({2: 9, 3: 9}, {2: 0.5}), "no value for degree 3"),
        (lambda: la.BTER({2: 9}, 0.5).scaled(0), "factor must be above 0"),
        (lambda: la.BTER({2: 9}, 0.5).blocks(rng=None), "rng must be an integer"),
        (lambda: la.BTER.fit(skewed(3, 3, 3)), "must be a Graph"),
        (lambda: la.Kronecker(3), "do not fit"),
        (lambda: la.Kronecker(31), "at most 30"),
        (lambda: la.Kronecker(9, initiator=[1, 1, 1, 1]), "sum to 1"),
        (lambda: la.Kronecker(9, noise=0.5), "at most 0.19"),
        (lambda: la.ReciprocalChungLu([0] * 3, [1, 1, 1], [0, 1, 1]), "both ends"),
        (lambda: la.ReciprocalChungLu([3] * 3, [0] * 3, [0] * 3), "does not fit"),
        (lambda: la.BipartiteBTER({2: 50}, 0.1, {2: 5}, 0.1), "both ends"),
    ],
)
def test_mistakes_are_refused_before_any_work(call, message):
    with pytest.raises(la.LinkAssessError, match=message):
        call()


def test_a_graph_that_memory_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr("linkassess._memory.usable_memory", lambda: 2**30)
    with pytest.raises(la.TooLargeError, match=r"needs about 17\.0 GiB of memory, but 1\.0 GiB"):
        la.Kronecker(26).generate()


@pytest.mark.parametrize(
    ("fit", "read"),
    [
        (la.ChungLu.fit, la.read_graph),
        (la.Kronecker.fit, la.read_graph),
        (lambda graph: la.BTER.fit(graph, calibrate=False).scaled(2), la.read_graph),
        (la.ReciprocalChungLu.fit, lambda path: la.read_graph(path, directed=True)),
        (lambda graph: la.BipartiteBTER.fit(graph).scaled(2), la.read_bipartite),
    ],
)
def test_a_model_and_its_graphs_spare_the_file_it_was_fitted_to(fit, read, tmp_path):
    path, text = tmp_path / "real.csv", "".join(f"{i},{i + 1}\n" for i in range(1, 40))
    path.write_text(text)
    model = fit(read(path))
    for write in (model.save, model.generate(rng=0).write):
        with pytest.raises(la.InputError, match="would overwrite an input"):
            write(path)
    assert path.read_text() == text
