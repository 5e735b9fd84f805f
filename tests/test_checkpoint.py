import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import linkassess as la
from graphs import skewed
from linkassess._links.checkpoint import Checkpoint

GRAPH = skewed(60, 200, 1500)
STORED = Path(__file__).parent / "stored"


class Killed(BaseException):
    pass


def assert_same(result, expected):
    assert result.diagnostics == expected.diagnostics
    assert_frame_equal(result.pairs(), expected.pairs(), check_exact=True)


@pytest.mark.parametrize(
    ("n_resamples", "agreement"),
    [(730, 0.95), (None, 0.95), (None, 2)],
    ids=["fixed", "settled", "limit"],
)
def test_a_run_that_ends_at_every_save_gives_the_same_table(
    tmp_path, monkeypatch, n_resamples, agreement
):
    monkeypatch.setattr("linkassess._links.stopping.SETTLED_AGREEMENT", agreement)
    monkeypatch.setattr("linkassess._links.checkpoint.LEAST_SECONDS", 0)
    monkeypatch.setattr("linkassess._links.checkpoint.SAMPLING_PER_SAVING", 0)
    save = Checkpoint.save

    def save_and_die(self, run):
        save(self, run)
        raise Killed

    monkeypatch.setattr(Checkpoint, "save", save_and_die)
    for deaths in count():
        try:
            result = la.assess(
                GRAPH, n_resamples=n_resamples, checkpoint=tmp_path / "run", workers=1 + deaths % 3
            )
            break
        except Killed:
            continue
    assert deaths > 3
    assert_same(result, la.assess(GRAPH, n_resamples=n_resamples, rng=result.diagnostics.seed))


def test_a_process_that_is_killed_again_and_again_gets_there(tmp_path):
    path, graph = tmp_path / "run", skewed(300, 1000, 20_000)
    graph.write(tmp_path / "edges.parquet")
    script = (
        "import linkassess as la, linkassess._links.checkpoint as c;"
        "c.LEAST_SECONDS = c.SAMPLING_PER_SAVING = 0;"
        "graph, assess = la.read_bipartite('edges.parquet'), la.assess; print(flush=True);"
        "assess(graph, n_resamples=4000, rng=1, checkpoint='run', workers=1)"
    )
    for seconds in (0.02, 0.15, 0.23, 0.31):
        with subprocess.Popen(
            [sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE
        ) as process:
            process.stdout.readline()
            time.sleep(seconds)
            process.kill()
    options = {"n_resamples": 4000, "rng": 1}
    assert_same(la.assess(graph, **options, checkpoint=path), la.assess(graph, **options))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["edges.parquet", "run"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"graph": la.randomize(GRAPH, rng=1)}, "another graph"),
        ({"side": "right"}, "side='left', not 'right'"),
        ({"method": "es"}, "method='global', not 'es'"),
        ({"n_resamples": None}, "n_resamples=50, not None"),
        ({"rng": 2}, "seed=1, not 2"),
    ],
)
def test_the_checkpoint_of_another_call_is_refused_and_kept(tmp_path, change, message):
    options = {"graph": GRAPH, "n_resamples": 50, "rng": 1, "checkpoint": tmp_path / "run"}
    la.assess(**options)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(la.InputError, match=message):
        la.assess(**options | change)
    assert (tmp_path / "run").read_bytes() == before


def test_no_other_file_is_taken_for_a_checkpoint(tmp_path):
    la.assess(GRAPH, n_resamples=50, checkpoint=tmp_path / "run").save(tmp_path / "result")
    (tmp_path / "notes").write_text("keep me")
    (tmp_path / "short").write_bytes((tmp_path / "run").read_bytes()[:-100])
    for name in ("result", "notes", "short"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(la.InputError, match="not a checkpoint"):
            la.assess(GRAPH, n_resamples=50, checkpoint=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    for path in (tmp_path, tmp_path / "no" / "folder"):
        with pytest.raises(la.FileError):
            la.assess(GRAPH, checkpoint=path)


def test_a_checkpoint_of_version_1_goes_on(tmp_path):
    """It was saved in the second half of the first 1,000 samples."""
    path = tmp_path / "run"
    path.write_bytes((STORED / "checkpoint-1.npz").read_bytes())
    with np.load(path) as arrays:
        about, stored = (
            json.loads(arrays["about"].tobytes()),
            arrays["sums"] + arrays["second_sums"].astype(int),
        )
    graph = la.BipartiteGraph.from_matrix(
        np.add.outer(np.arange(8) ** 2, np.arange(12) * 3) % 7 < 3
    )
    result = la.assess(graph, checkpoint=path)
    assert 500 < about["drawn"] < result.diagnostics.samples
    assert result.diagnostics.seed == about["seed"]
    means = result._null.tally.sums / result.diagnostics.samples
    assert means == pytest.approx(stored / about["drawn"], rel=0.1)
