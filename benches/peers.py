"""Other programs' graphs, and the seconds that their samplers take."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import igraph
import networkit
import numpy as np
from scipy.sparse import csr_array, triu

import linkassess as la
from linkassess._graph import AnyGraph
from report import seconds

VERSIONS = {"igraph": igraph.__version__, "NetworKit": networkit.__version__}
# These would tie R's matrix products to an older processor.
R_ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
FEW_TRIALS = 5


def numbered(graph: AnyGraph) -> tuple[int, np.ndarray, bool]:
    """The number of nodes, the edges, and whether they are directed, as bipartite ones must be."""
    edges = np.column_stack(graph._ends).astype(np.int64)
    if isinstance(graph, la.BipartiteGraph):
        return graph.n_left + graph.n_right, edges + np.array([0, graph.n_left]), True
    return graph.n_nodes, edges, isinstance(graph, la.DiGraph)


def to_networkit(graph: AnyGraph) -> networkit.Graph:
    nodes, edges, directed = numbered(graph)
    converted = networkit.Graph(nodes, directed=directed)
    converted.addEdges(tuple(np.ascontiguousarray(edges.T, np.uint64)))
    return converted


def to_igraph(graph: AnyGraph) -> igraph.Graph:
    nodes, edges, directed = numbered(graph)
    return igraph.Graph(nodes, edges, directed=directed)


def best_by_jaccard(matrix: csr_array, k: int) -> np.ndarray:
    """The best pairs of rows, by SciPy."""
    degrees, pairs = np.diff(matrix.indptr), triu(matrix @ matrix.T, 1)
    scores = pairs.data / (degrees[pairs.row] + degrees[pairs.col] - pairs.data)
    best = np.argpartition(-scores, k)[:k]
    return np.column_stack([pairs.row[best], pairs.col[best]])


def global_curveball(graph: networkit.Graph, rounds: int) -> object:
    # NetworKit refuses a directed graph without its preprocessing.
    chain = networkit.randomization.GlobalCurveball(graph, rounds, False, graph.isDirected())
    chain.run()
    return chain


def networkit_rounds(graph: AnyGraph, trades: int, switches: float, repeats: int) -> list[float]:
    """A global round and a round of switches. Setting up is left out."""
    converted = to_networkit(graph)
    one, more = (
        seconds(lambda n=n: global_curveball(converted, n), repeats) for n in (1, 1 + trades)
    )
    switching = networkit.randomization.EdgeSwitching(converted, switches, False)
    return [(more - one) / trades, seconds(switching.run, repeats) / switches]


def igraph_round(graph: AnyGraph, rounds: float, repeats: int) -> float:
    converted = to_igraph(graph)
    few = graph.n_edges // 8
    counts = (few, few + int(rounds * graph.n_edges))
    less, more = (seconds(lambda n=n: converted.rewire(n), repeats) for n in counts)
    return (more - less) / rounds


@dataclass
class Backbone:
    seconds: float
    seconds_per_trial: float
    pvalues: np.ndarray


def run_backbone(graph: la.BipartiteGraph, trials: int) -> Backbone:
    # The peer allocates its large matrices anew in each trial; huge pages make that cheaper.
    environment = R_ENVIRONMENT | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    with tempfile.TemporaryDirectory() as folder:
        edges, pvalues = Path(folder, "edges"), Path(folder, "pvalues")
        np.column_stack(graph.to_scipy().nonzero()).astype(np.int32).tofile(edges)
        script = Path(__file__).with_name("backbone.R")
        # The first run warms up the memory allocator.
        command = ["Rscript", script, edges, pvalues, *map(str, (1, FEW_TRIALS, trials))]
        VERSIONS["backbone"], _, few, many = subprocess.check_output(
            command, env=environment, text=True
        ).split()
        slope = (float(many) - float(few)) / (trials - FEW_TRIALS)
        return Backbone(float(many), slope, np.fromfile(pvalues, np.float32))


def in_r(graph: la.BipartiteGraph, package: str, job: str, *amounts: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "edges")
        np.column_stack(graph._ends).astype(np.int32).tofile(edges)
        command = [
            "Rscript",
            Path(__file__).with_name("samplers.R"),
            edges,
            job,
            *map(str, amounts),
        ]
        VERSIONS[package], time = subprocess.check_output(
            command, env=R_ENVIRONMENT, text=True
        ).split()
    return float(time)
