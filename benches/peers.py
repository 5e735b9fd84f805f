"""Other programs' graphs, and the seconds that their samplers take."""

import igraph
import networkit
import numpy as np
from scipy.sparse import csr_array, triu

import linkassess as la
from linkassess._graph import AnyGraph
from report import seconds

VERSIONS = {"igraph": igraph.__version__, "NetworKit": networkit.__version__}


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
