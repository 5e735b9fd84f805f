"""Saved assessments."""

import datetime
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linkassess as la
from graphs import from_pairs, skewed

STORED = Path(__file__).with_name("stored")
BASKETS = Path(__file__).parents[1] / "examples" / "baskets.csv"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.npz"


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (la.read_bipartite(BASKETS, layout="baskets"), {"n_resamples": 70}),
        (skewed(90, 30, 400), {"side": "right", "method": "es", "rng": 2**80}),
        (skewed(40, 40, 200, kind="undirected"), {}),
    ],
)
def test_a_loaded_result_answers_every_query_alike(graph, options, path):
    result = la.assess(graph, **{"rng": 1, **options})
    result.save(path)
    loaded = la.load(path, workers=1)
    pair = result.top(1).iloc[0, :2].tolist()
    assert (loaded.diagnostics, repr(loaded)) == (result.diagnostics, repr(result))
    assert loaded.summary() == result.summary()
    for query in [
        lambda r: r.graph.edges(),
        lambda r: r.pairs(),
        lambda r: r.neighbors(),
        lambda r: r.null(*pair),
        lambda r: r.backbone(alternative="two-sided"),
        lambda r: r.undecided(correction="holm", max_resamples=100),
        lambda r: la.similarity(r, "z").top(),
    ]:
        assert query(loaded).equals(query(result))


@pytest.mark.parametrize(
    "labels",
    [
        ["NA", "007", "Zoë\n"],
        [2**63 - 1, -1, 0],
        [2**70, 1, 2],
        [0.1, float("inf"), 3.0],
        [(1, ("a", 2)), "1", np.int64(1)],
        pd.date_range("2020", periods=3, tz="Asia/Tokyo"),
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        [],
    ],
)
def test_labels_keep_their_values_and_types(labels, path):
    graph = la.BipartiteGraph.from_edges(labels, labels)
    la.assess(graph, n_resamples=1).save(path)
    assert la.load(path).graph.edges().equals(graph.edges())


def test_a_failed_save_leaves_the_old_file(path):
    path.write_text("old")
    with pytest.raises(la.InputTypeError, match="cannot be saved"):
        la.assess(from_pairs([(frozenset(), 1), (2, 1)])).save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
    with pytest.raises(la.FileError):
        la.assess(from_pairs([])).save(path.parent / "absent" / "result.npz")


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_not_replaced(path):
    os.mkfifo(path)
    with pytest.raises(la.FileError, match="not a file"):
        la.assess(from_pairs([])).save(path)
    assert path.is_fifo()


def test_a_cut_or_changed_file_is_refused_or_reads_the_same(path):
    result = la.assess(skewed(20, 30, 100), n_resamples=10, rng=1)
    result.save(path)
    whole, pairs = path.read_bytes(), result.pairs()
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at])
        with pytest.raises(la.InputError, match="damaged or cut short"):
            la.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            loaded = la.load(path)
        except la.LinkAssessError:
            continue
        assert loaded.pairs().equals(pairs)


def test_foreign_and_future_files_are_named(path):
    with pytest.raises(la.MissingFileError):
        la.load(path)
    for about, words in [
        (np.array([{"pickled": True}]), "not a saved assessment"),
        (json.dumps({"format": "other", "version": 1}), "not a saved assessment"),
        (json.dumps({"format": "linkassess assessment", "version": 2}), "a newer linkassess"),
    ]:
        np.savez(
            path, about=np.frombuffer(about.encode(), np.uint8) if isinstance(about, str) else about
        )
        with pytest.raises(la.InputError, match=words):
            la.load(path)
    with pytest.raises(la.InputError, match="not a saved assessment"):
        la.load(BASKETS)


def test_a_file_of_version_1_still_opens():
    """The stored pair of files must never be made again."""
    expected = pd.read_csv(STORED / "assessment-1.csv")
    pd.testing.assert_frame_equal(la.load(STORED / "assessment-1.npz").pairs(), expected)
