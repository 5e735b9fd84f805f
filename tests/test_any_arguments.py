"""Whatever the arguments, a public call returns or raises an error of ours."""

import inspect
import subprocess
import sys
import warnings
from contextlib import chdir, suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linkassess as la
from graphs import KINDS, from_pairs, skewed
from linkassess._memory import afforded
from linkassess._resources import Effort

GRAPH, DIRECTED, BIPARTITE = (
    skewed(9, 9, 30, kind=kind) for kind in ("undirected", "directed", "bipartite")
)
RESULT, JACCARD = la.assess(GRAPH, n_resamples=20, rng=1), la.similarity(GRAPH, "jaccard")
TRUTH, MODEL = la.GroundTruth.from_groups([0, 1, 2, 3], ["a", "a", "b", "b"]), la.BTER({2: 6}, 1)

# Each call, with arguments that work. Sizes are small, or past every limit, so that none runs long.
CALLS = [
    (la.assess, {"graph": BIPARTITE, "n_resamples": 5}),
    (la.randomize, {"graph": DIRECTED}),
    (la.samples, {"graph": GRAPH, "n_samples": 2}),
    (la.mixing, {"graph": GRAPH}),
    (la.perturbation, {"graph": GRAPH, "other": GRAPH}),
    (la.similarity, {"graph": GRAPH, "measure": "cosine"}),
    (la.evaluate, {"rankings": {"z": RESULT}, "truth": TRUTH}),
    (la.ppv_k, {"ranking": JACCARD, "truth": TRUTH}),
    (la.convergence, {"result": RESULT, "truth": TRUTH}),
    (la.clustering, {"graph": GRAPH}),
    (la.directed_triangles, {"graph": DIRECTED}),
    (la.sample_triangles, {"graph": GRAPH, "n_triangles": 3}),
    (la.compare, {"graph": GRAPH, "others": {}}),
    (la.read_graph, {"path": "edges.csv"}),
    (la.read_bipartite, {"path": "edges.csv"}),
    (la.load, {"path": "edges.csv"}),
    (la.load_model, {"path": "edges.csv"}),
    (la.GroundTruth.read, {"path": "edges.csv"}),
    (la.GroundTruth.from_groups, {"nodes": [1, 2], "groups": [1, 1]}),
    (la.GroundTruth.from_pairs, {"a": [1, 2], "b": [2, 3]}),
    (la.Graph.from_edges, {"sources": [1, 2], "targets": [2, 3]}),
    (la.BipartiteGraph.from_edges, {"left": [1, 2], "right": [2, 3]}),
    *((kind.from_matrix, {"matrix": np.eye(2)}) for kind in KINDS.values()),
    (la.Graph.from_networkx, {"graph": GRAPH.to_networkx()}),
    (la.BipartiteGraph.from_igraph, {"graph": BIPARTITE.to_igraph()}),
    (BIPARTITE.degrees, {"side": "left"}),
    (DIRECTED.degrees, {}),
    (GRAPH.write, {"path": "out.csv"}),
    *((ranking.top, {}) for ranking in (RESULT, JACCARD)),
    *((ranking.neighbors, {}) for ranking in (RESULT, JACCARD)),
    *((ranking.score, {"pairs": [(0, 1)]}) for ranking in (RESULT, JACCARD)),
    (RESULT.null, {"a": 0, "b": 1}),
    (RESULT.iter_pairs, {}),
    (RESULT.missing_links, {}),
    (RESULT.spurious_links, {}),
    (RESULT.backbone, {"max_resamples": 20}),
    (RESULT.save, {"path": "out.npz"}),
    (la.BTER, {"degree_counts": {2: 6}, "clustering": 0.5}),
    (la.BTER.fit, {"graph": GRAPH}),
    (la.BTER.ideal, {"n_nodes": 50, "mean_degree": 3, "max_degree": 7, "transitivity": 0.4}),
    (MODEL.scaled, {"factor": 2}),
    (MODEL.generate, {}),
    (la.distributed.generate, {"model": MODEL, "path": "parts"}),
    (la.distributed.clustering, {"path": "edges.csv"}),
    (MODEL.blocks, {"rng": 1}),
    (MODEL.save, {"path": "out.json"}),
    (la.ChungLu, {"degrees": [1, 1]}),
    (la.Kronecker, {"scale": 7}),
    (la.Kronecker.fit, {"graph": DIRECTED}),
    (la.ReciprocalChungLu, {"reciprocal": [1, 1], "out_degrees": [0, 0], "in_degrees": [0, 0]}),
    (
        la.BipartiteBTER,
        {
            "left_counts": {2: 4},
            "left_metamorphosis": 0.5,
            "right_counts": {2: 4},
            "right_metamorphosis": 0.5,
        },
    ),
]

SCALARS = st.sampled_from(
    [
        *(None, True, -1, 0, 1, 2, 7, 2**63, 2**64, 10**400, -(10**400), np.uint8(3), np.int64(-1)),
        *(
            0.5,
            1e-320,
            1e300,
            float("nan"),
            float("inf"),
            np.float32(2),
            1j,
            Fraction(1, 2),
            pd.NA,
            pd.NaT,
        ),
        *(
            "",
            "left",
            "matrix",
            "es",
            "\0",
            "\ud800",
            "~nobody/x.csv",
            "x" * 300,
            b"a",
            (),
            (1, 2),
            object(),
            len,
        ),
    ]
)
OBJECTS = st.sampled_from(
    [
        *(
            GRAPH,
            DIRECTED,
            BIPARTITE,
            RESULT,
            TRUTH,
            MODEL,
            *(from_pairs([], kind) for kind in KINDS),
        ),
        *(
            np.zeros(()),
            np.zeros((0, 2)),
            np.ones((2, 2)),
            np.ones((2, 2, 2)),
            np.array([1, 2], ">i4"),
        ),
        *(
            np.array([1, 2], np.float16),
            np.array([1j, 2]),
            np.array([1, 2], "M8[D]"),
            np.zeros(2, "i4,i4"),
        ),
        *(
            pd.Series([1, 2]),
            pd.DataFrame(),
            pd.DataFrame({"a": [0], "b": [None]}),
            range(2),
            {1, 2},
        ),
    ]
)
HASHABLE = st.sampled_from([None, -1, 0, 2, 10**400, 0.5, "a", (1, 2)])
ANYTHING = (
    SCALARS
    | OBJECTS
    | st.lists(SCALARS | st.lists(SCALARS, max_size=2), max_size=4)
    | st.dictionaries(HASHABLE, SCALARS, max_size=2)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arguments")
    (folder / "edges.csv").write_text("source,target,w\n1,2,3\n2,3,4\n")
    return folder


@pytest.mark.parametrize(("call", "working"), CALLS, ids=[call.__qualname__ for call, _ in CALLS])
@settings(max_examples=80)
@given(choices=st.data())
def test_a_call_returns_or_raises_an_error_of_ours(call, working, folder, choices):
    names = st.sampled_from(list(inspect.signature(call).parameters))
    odd = choices.draw(st.dictionaries(names, ANYTHING, min_size=1, max_size=2))
    with chdir(folder), suppress(la.LinkAssessError), warnings.catch_warnings(action="ignore"):
        result = call(**working | odd)
        if isinstance(result, la.Model):
            result.generate()
        elif hasattr(result, "__next__"):
            next(result, None)


HUGE_JOBS = """
import io, resource
import numpy as np, psutil, scipy.sparse
import linkassess as la

def sparse(kind):
    text = "%%MatrixMarket matrix coordinate pattern general\\n1000000000 1000000000 1\\n1 2\\n"
    reader = la.read_bipartite if kind == "bipartite" else la.read_graph
    return reader(io.StringIO(text), **({"directed": True} if kind == "directed" else {}))

graph, directed, bipartite = map(sparse, ["undirected", "directed", "bipartite"])
star = la.similarity(la.Graph.from_edges(np.zeros(10_000, int), np.arange(1, 10_001)), "jaccard")
limit = psutil.Process().memory_info().vms + 2**31
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
for job in [
    "la.assess(bipartite)", "la.similarity(graph, 'jaccard')", "la.randomize(directed, rounds=1)",
    "la.mixing(graph)", "la.clustering(graph)", "la.clustering(graph, error=0.1)",
    "la.clustering(bipartite)", "la.directed_triangles(directed)", "la.sample_triangles(graph, 1)",
    "la.compare(graph, {})", "la.BTER.fit(graph)", "la.ChungLu.fit(graph)",
    "la.ReciprocalChungLu.fit(directed)", "la.Kronecker(25).generate()", "graph.degrees()",
    "graph.to_scipy()", "graph.to_networkx()", "graph.to_igraph()", "graph.write('g.net')",
    "star.top(10**8)", "star.neighbors(k=None)",
    "la.BTER({1: 10**8}, 0, calibrate=False).generate()",
    "la.read_graph(io.StringIO('*Vertices 1000000000'))",
]:
    try:
        eval(job)
    except la.TooLargeError as error:
        assert "GiB of memory" in str(error), error
    else:
        raise SystemExit(job + " was not refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_job_that_memory_cannot_hold_is_refused_before_it_starts(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", HUGE_JOBS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_workers_are_cut_down_to_what_memory_holds(monkeypatch):
    monkeypatch.setattr("linkassess._memory.usable_memory", lambda: 10 * 2**30)
    assert afforded(Effort(64), "a job", 2**30, 2**31, "").workers == 4
