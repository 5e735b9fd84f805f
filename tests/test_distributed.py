"""Tasks on threads, and on a real cluster of two worker processes."""

import gzip
import os
import pkgutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster, WorkerPlugin
from pandas.testing import assert_frame_equal

import linkassess as la
from graphs import skewed
from linkassess._cli import main

MODELS = {
    "bter": la.BTER({1: 3000, 4: 20_000, 30: 12_000}, 0.3),
    "published bter": la.BTER({1: 3000, 4: 20_000, 30: 12_000}, 0.3, calibrate=False),
    "chung-lu": la.ChungLu(np.random.default_rng(0).integers(0, 30, 40_000)),
    "kronecker": la.Kronecker(15, edge_factor=20, noise=0.1),
    "directed": la.Kronecker(15, edge_factor=20, directed=True),
    "bipartite": la.BipartiteBTER({20: 30_000}, 0.1, {30: 20_000}, 0.1),
}
LINKED = skewed(3000, 3000, 60_000, kind="undirected").edges()


@pytest.fixture(scope="module")
def client():
    # Without an address, the scheduler takes port 8787, which another cluster may hold.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for name, size in {
        "_generate.EDGES_A_PART": 100_000,
        "_pieces.EDGES_A_CHUNK": 20_000,
        "_pieces.BYTES_A_CHUNK": 200_000,
        "_shards.ENTRIES_A_SHARD": 15_000,
        "_clustering.UNITS_A_WAVE": 200,
    }.items():
        monkeypatch.setattr(f"linkassess.distributed.{name}", size)


@pytest.fixture
def kill_a_worker(client, tmp_path_factory):
    """Arms the workers: the first to call a function for the `nth` time dies at its end."""
    grave = tmp_path_factory.mktemp("killed") / "once"

    class Trap(WorkerPlugin):
        def __init__(self, target, nth):
            self.target, self.nth = target, nth

        def setup(self, worker):
            self.patch, calls = pytest.MonkeyPatch(), []
            owner, _, name = self.target.rpartition(".")
            original = getattr(pkgutil.resolve_name(owner), name)

            def deadly(*arguments):
                calls.append(original(*arguments))
                if len(calls) == self.nth:
                    try:
                        grave.touch(exist_ok=False)
                    except FileExistsError:
                        return calls[-1]
                    os.kill(os.getpid(), signal.SIGKILL)
                return calls[-1]

            self.patch.setattr(self.target, deadly)

        def teardown(self, worker):
            self.patch.undo()

    yield lambda target, nth: client.register_plugin(Trap(target, nth), name="trap")
    assert grave.exists()
    client.wait_for_workers(2)
    client.unregister_worker_plugin("trap")


def listed(folder):
    """All rows of all files, with any repeats."""
    edges = (
        pq.read_table(folder).to_pandas().astype(np.int64).set_axis(["source", "target"], axis=1)
    )
    return edges.sort_values(["source", "target"], ignore_index=True)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def tables_of(result):
    return pd.concat([result.summary(), result.by_bin])


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (skewed(60, 200, 1500), {}),
        (skewed(60, 200, 1500), {"side": "right", "n_resamples": 333, "workers": 2}),
        (skewed(80, 80, 600, kind="undirected"), {"n_resamples": 1, "method": "es"}),
    ],
)
def test_an_assessment_is_the_same_on_a_cluster(client, graph, options):
    here, there = (la.assess(graph, rng=1, client=where, **options) for where in (None, client))
    assert there.diagnostics == here.diagnostics
    assert_frame_equal(there.pairs(), here.pairs(), check_exact=True)
    assert_frame_equal(there.undecided(), here.undecided(), check_exact=True)


def test_a_result_outlives_its_client_and_a_checkpoint_its_cluster(client, tmp_path):
    graph = skewed(60, 200, 1500)
    with Client(client.scheduler.address, set_as_default=False) as brief:
        result = la.assess(graph, client=brief, checkpoint=tmp_path / "run")
    resumed = la.assess(graph, checkpoint=tmp_path / "run")
    assert_frame_equal(result.backbone(correction="holm"), resumed.backbone(correction="holm"))
    with pytest.raises(la.InputError, match="must be connected"):
        la.assess(graph, client=brief)
    with pytest.raises(la.InputTypeError, match="must be a Client"):
        la.assess(graph, client=client.scheduler.address)


def test_a_killed_worker_changes_no_assessment(client, kill_a_worker):
    kill_a_worker("linkassess._links.sampling.LocalSampler.add", 2)
    graph, options = skewed(300, 1000, 20_000), {"n_resamples": 2000, "rng": 1}
    assert_frame_equal(
        la.assess(graph, client=client, **options).pairs(),
        la.assess(graph, **options).pairs(),
        check_exact=True,
    )


@pytest.mark.parametrize("name", MODELS)
def test_parts_hold_the_edges_of_generate_once_each(client, tmp_path, name):
    graph = MODELS[name].generate(rng=1)
    for folder, where in {"here": None, "there": client}.items():
        parts = la.distributed.generate(MODELS[name], tmp_path / folder, client=where, rng=1)
        assert parts.n_parts == len(list(parts.path.iterdir())) > 1
        assert parts.n_edges == graph.n_edges
        assert_frame_equal(listed(parts.path), graph.edges())
    options = {} if name == "bipartite" else {"directed": name == "directed"}
    read = (la.read_bipartite if name == "bipartite" else la.read_graph)(parts, **options)
    assert_frame_equal(read.edges(), graph.edges(), check_dtype=False)
    assert names_in(tmp_path) == ["here", "there"]


@pytest.mark.parametrize("last_step", ["write_part", "_Writer.write"])
def test_a_retried_task_leaves_no_second_or_partial_part(
    client, kill_a_worker, tmp_path, last_step
):
    """The worker dies with its draft unfinished, or with its part in place but unreported."""
    target = {"write_part": "distributed._generate.write_part", "_Writer.write": "_tasks._call"}[
        last_step
    ]
    kill_a_worker(f"linkassess.{target}", 1)
    parts = la.distributed.generate(MODELS["kronecker"], tmp_path / "edges", client=client, rng=1)
    assert names_in(parts.path) == [f"part-{n:06}.parquet" for n in range(parts.n_parts)]
    assert_frame_equal(listed(parts.path), MODELS["kronecker"].generate(rng=1).edges())
    assert names_in(tmp_path) == ["edges"]


def test_generating_replaces_nothing_and_checks_the_disk(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("keep me")
    for path in (tmp_path, tmp_path / "notes.txt", tmp_path / "no" / "folder"):
        with pytest.raises(la.FileError):
            la.distributed.generate(MODELS["bter"], path)
    with pytest.raises(la.TooLargeError, match="GB of disk"):
        la.distributed.generate(la.Kronecker(30, edge_factor=900), tmp_path / "edges")
    monkeypatch.setattr(
        "linkassess.distributed._generate.write_part", lambda *_: tmp_path.read_bytes()
    )
    with pytest.raises(la.FileError):
        la.distributed.generate(MODELS["bter"], tmp_path / "edges")
    assert names_in(tmp_path) == ["notes.txt"]


def test_an_empty_graph_is_one_empty_part(tmp_path):
    parts = la.distributed.generate(la.ChungLu([0, 0]), tmp_path)
    assert (parts.n_parts, parts.n_edges, len(listed(tmp_path))) == (1, 0, 0)


@pytest.mark.parametrize(
    "relabel",
    [
        lambda n: n,
        lambda n: n * 10**15 - 10**18,
        lambda n: n + 3 * 10**9,
        lambda n: "é" * (n % 2) + f"{n:03}",
    ],
    ids=["small", "large", "above 2^31", "text"],
)
def test_a_sample_of_all_wedges_is_exact(tmp_path, relabel):
    edges = skewed(400, 400, 3000, kind="undirected").edges().map(relabel)
    edges.to_parquet(tmp_path / "edges.parquet", row_group_size=500)
    exact = la.clustering(la.Graph.from_edges(edges["source"], edges["target"]))
    sampled = la.distributed.clustering(tmp_path / "edges.parquet", n_wedges=exact.wedges)
    assert_frame_equal(tables_of(sampled), tables_of(exact), check_dtype=False)
    assert names_in(tmp_path) == ["edges.parquet"]


def test_estimates_lie_in_their_intervals(tmp_path):
    """Twenty results, with three intervals each at 1 - 1e-5: false alarms of 0.06%."""
    parts = la.distributed.generate(
        la.BTER({2: 3000, 9: 2000, 40: 300}, 0.3), tmp_path / "edges", rng=1
    )
    exact, errors = la.clustering(la.read_graph(parts)), []
    for seed in range(20):
        result = la.distributed.clustering(parts, error=0.04, confidence=1 - 1e-5, rng=seed)
        assert abs(result.average - exact.average) < 0.04
        assert (result.by_bin["clustering"] - exact.by_bin["clustering"]).abs().max() < 0.04
        errors.append(result.transitivity - exact.transitivity)
    assert 0 < max(map(abs, errors)) < 0.04
    # All draws together have a margin that is sqrt(20) times smaller, again at 1 - 1e-5.
    assert abs(np.mean(errors)) < 0.04 / 20**0.5


def test_the_form_of_the_input_changes_nothing(client, tmp_path):
    LINKED.to_parquet(tmp_path / "clean.parquet")
    loops = pd.DataFrame({"source": [5, 10**12], "target": [5, 10**12]})
    reversed_edges = LINKED.set_axis(["target", "source"], axis=1)
    messy = pd.concat([LINKED, reversed_edges, LINKED[::3], loops]).sample(frac=1, random_state=1)
    messy.to_parquet(tmp_path / "messy.parquet", index=False, row_group_size=7000)
    messy.astype(str).to_parquet(tmp_path / "strings.parquet", index=False)
    text = messy.to_csv(index=False)
    (tmp_path / "messy.csv").write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    (tmp_path / "packed").write_bytes(gzip.compress(text.encode(), 1))
    (tmp_path / "snap.txt").write_text(
        "# a graph\n" + messy.to_csv(sep="\t", index=False, header=False)[:-1]
    )
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    messy[:50_000].to_csv(tmp_path / "parts" / "a.csv", index=False)
    messy[50_000:].to_csv(tmp_path / "parts" / "b.csv", index=False)
    messy[:0].to_csv(tmp_path / "parts" / "c.csv", index=False)

    def measured(name, **options):
        return tables_of(la.distributed.clustering(tmp_path / name, error=0.03, rng=1, **options))

    expected = measured("clean.parquet")
    assert (
        expected.loc["wedges", "value"]
        == la.clustering(la.Graph.from_edges(*LINKED.T.to_numpy())).wedges
    )
    for name in names_in(tmp_path):
        assert_frame_equal(measured(name), expected, check_exact=True, obj=name)
    assert_frame_equal(measured("messy.csv", client=client), expected, check_exact=True)


@pytest.mark.parametrize("size", [1, 7, 8, 9, 1000])
def test_pieces_of_text_miss_no_line(tmp_path, monkeypatch, size):
    monkeypatch.setattr("linkassess.distributed._pieces.HEAD_BYTES", 20)
    monkeypatch.setattr("linkassess.distributed._pieces.BYTES_A_CHUNK", size)
    (tmp_path / "star.txt").write_text("".join(f"100 {leaf}\n" for leaf in range(101, 113)))
    assert la.distributed.clustering(tmp_path / "star.txt").wedges == 66


def test_a_killed_worker_changes_no_clustering(client, kill_a_worker, tmp_path):
    kill_a_worker("linkassess.distributed._shards._narrowed", 3)
    LINKED.to_parquet(tmp_path / "edges.parquet", row_group_size=7000)
    here, there = (
        la.distributed.clustering(tmp_path / "edges.parquet", error=0.03, rng=1, client=where)
        for where in (None, client)
    )
    assert_frame_equal(tables_of(there), tables_of(here), check_exact=True)
    assert names_in(tmp_path) == ["edges.parquet"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "no data"),
        ("graph.net", b"*Vertices 2\n", "delimited text or Parquet"),
        ("graph.sif", b"a pp b\n", "cannot be read"),
        ("graph.zip", b"PK\x03\x04", "unpack it"),
        ("ids.csv", b"from,to\n1.0,2.0\n", "written as a fraction"),
        ("none.parquet", LINKED[:0].to_parquet(), "no data"),
        ("cut.parquet", b"PAR1\x15", "not readable as Parquet"),
        ("cut.txt.gz", gzip.compress(b"1 2\n" * 1000)[:-9], "ended before"),
        ("late.txt", b"1 2\n3 4\n" * 100_000 + b"5\n", r"from byte \d.* '5' has nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(client, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(la.LinkAssessError, match=f"{name}.*{message}"):
        la.distributed.clustering(tmp_path / name, client=client)
    assert names_in(tmp_path) == [name]


@pytest.mark.parametrize("stray", ["blocks.csv", "blocks.parquet"])
def test_a_folder_with_another_table_is_refused(tmp_path, stray):
    LINKED.to_parquet(tmp_path / "edges.parquet")
    LINKED.set_axis(["node", "group"], axis=1).to_parquet(tmp_path / stray)
    for read in (la.distributed.clustering, la.read_graph):
        with pytest.raises(la.LinkAssessError, match=r"parts of one table|not one of \.parquet"):
            read(tmp_path)


def test_a_pipe_is_refused_and_a_folder_of_edges_is_no_place_for_output(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(la.InputError, match="must be a file"):
        la.distributed.clustering(tmp_path / "pipe")
    (tmp_path / "edges").mkdir(0o700)
    parts = la.distributed.generate(la.BTER({2: 6}, 1), tmp_path / "edges")
    with pytest.raises(la.InputError, match="input's folder"):
        la.assess(la.read_graph(parts), checkpoint=parts.path / "run")
    assert (parts.path.stat().st_mode & 0o777, names_in(parts.path)) == (
        0o700,
        ["part-000000.parquet"],
    )


def test_only_loops_make_an_empty_graph(tmp_path):
    (tmp_path / "loops.txt").write_text("1 1\n2 2\n")
    result = la.distributed.clustering(tmp_path / "loops.txt")
    assert (result.wedges, result.transitivity, result.average, len(result.by_bin)) == (0, 0, 0, 0)
    with pytest.raises(la.InputError, match="by_bin"):
        _ = result.by_degree


def test_commands_give_the_same_with_a_scheduler(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    baskets = Path(__file__).parents[1] / "examples/baskets.csv"

    def output(*words):
        result = CliRunner().invoke(main, [*map(str, words), "--seed", "1"])
        assert result.exit_code == 0, result.output
        return result.stdout

    cluster = "--scheduler", client.scheduler.address
    for command in ("assess", "backbone"):
        job = command, baskets, "--layout", "baskets"
        assert output(*job, *cluster, "--checkpoint", "run") == output(*job)
    output("generate", "kronecker", "--scale", "9", "-o", "edges/", *cluster)
    assert listed("edges").to_csv(index=False, lineterminator="\n") == output(
        "generate", "kronecker", "--scale", "9"
    )
    job = "clustering", "edges", "--by", "bin", "--error", "0.05"
    assert output(*job, *cluster) == output(*job, "--scratch", ".")
