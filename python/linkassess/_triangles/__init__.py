"""Triangles and clustering, counted or estimated from a sample of wedges."""

from typing import Any, overload

import numpy as np
import pandas as pd

from linkassess._errors import InputError, InputTypeError, check_count, check_type
from linkassess._graph import BipartiteGraph, DiGraph, Graph
from linkassess._memory import BYTES_A_ROW, MAX_TABLE_ROWS, check_memory
from linkassess._resources import Effort, RandomSource, key_from, seed_from
from linkassess._triangles.bipartite import BipartiteClustering
from linkassess._triangles.directed import DirectedTriangles
from linkassess._triangles.precision import Precision
from linkassess._triangles.undirected import (
    Clustering,
    CountedClustering,
    GraphWedges,
    SampledClustering,
    wedges_of,
)

__all__ = [
    "BipartiteClustering",
    "Clustering",
    "DirectedTriangles",
    "clustering",
    "directed_triangles",
    "sample_triangles",
]


@overload
def clustering(graph: Graph, **options: Any) -> Clustering: ...
@overload
def clustering(graph: BipartiteGraph, **options: Any) -> BipartiteClustering: ...
def clustering(  # type: ignore[misc]
    graph: Graph | BipartiteGraph,
    *,
    error: float | None = None,
    confidence: float = 0.999,
    n_wedges: int | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Clustering | BipartiteClustering:
    """Measure how often two neighbours of a node are linked: overall, by degree and by node.

    The result is exact, unless `error` or `n_wedges` asks for a sample of wedges. A sample's size
    does not grow with the graph.

    Parameters
    ----------
    graph
        A `Graph`, or a `BipartiteGraph`, whose butterflies are always counted exactly.
    error
        How far an estimated share, such as the transitivity, may be off.
    confidence
        The least chance that an interval holds. In a table, that all its intervals do.
    n_wedges
        In place of `error`: the wedges to draw for each estimate.
    rng
        A seed or a NumPy generator. One seed gives one result, for any `workers`.
    workers
        The number of threads. ``None`` or -1 uses all usable cores.
    progress
        Whether to show a bar. By default, only on a terminal or in a notebook.

    Examples
    --------
    >>> kite = Graph.from_edges(["a", "a", "b", "c"], ["b", "c", "c", "d"])
    >>> result = clustering(kite)
    >>> result.triangles, result.wedges, result.transitivity
    (1, 5, 0.6)
    >>> result.by_node["clustering"].round(2).to_dict()
    {'a': 1.0, 'b': 1.0, 'c': 0.33, 'd': 0.0}
    """
    _refuse_directions(graph)
    check_type("graph", graph, Graph | BipartiteGraph)
    precision, effort = Precision.of(error, n_wedges, confidence, rng), Effort(workers, progress)
    if isinstance(graph, BipartiteGraph):
        if precision:
            raise InputError("butterflies are counted exactly; leave out error and n_wedges")
        return BipartiteClustering(graph, effort)
    if precision:
        return SampledClustering(GraphWedges(graph, effort), precision)
    return CountedClustering(graph, effort)


def directed_triangles(
    graph: DiGraph,
    *,
    error: float | None = None,
    confidence: float = 0.999,
    n_wedges: int | None = None,
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> DirectedTriangles:
    """Count the triangles of a `DiGraph` by their directions, and how often each wedge closes.

    The options are those of `clustering`. Here `error` bounds every share in `closure`, and
    `n_wedges` are drawn of each type of wedge that is needed.

    Examples
    --------
    >>> result = directed_triangles(DiGraph.from_edges([1, 2, 3, 3], [2, 3, 1, 4]))
    >>> result.triangles["cycle"].item(), result.closure.loc["path", "cycle"].item()
    (1, 0.75)
    """
    check_type("graph", graph, DiGraph)
    precision = Precision.of(error, n_wedges, confidence, rng)
    return DirectedTriangles(graph, Effort(workers, progress), precision)


def sample_triangles(
    graph: Graph,
    n_triangles: int,
    *,
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Draw triangles uniformly and independently, so one may come up twice.

    Each row has the labels of a triangle's nodes, in their order, as `a`, `b` and `c`. A graph with
    no triangle gives no rows. The options are those of `clustering`.

    Examples
    --------
    >>> sample_triangles(Graph.from_edges([1, 1, 2, 3], [2, 3, 3, 4]), 2)
       a  b  c
    0  1  2  3
    1  1  2  3
    """
    _refuse_directions(graph)
    check_type("graph", graph, Graph)
    wanted = check_count("n_triangles", n_triangles, least=0, most=MAX_TABLE_ROWS)
    check_memory(f"listing {wanted:,} triangles", BYTES_A_ROW * wanted, "ask for fewer")
    key, effort = key_from(seed_from(rng)), Effort(workers, progress)
    with effort.bar("Drawing triangles", "steps", None) as resources:
        nodes = wedges_of(graph, effort).triangles(graph._sorted_edges(), wanted, key, resources)
    corners = map(graph._labels[0].take, np.sort(nodes, axis=1).T)
    return pd.DataFrame(dict(zip("abc", corners, strict=True)))


def _refuse_directions(graph: object) -> None:
    if isinstance(graph, DiGraph):
        raise InputTypeError("graph has directions; use directed_triangles, or its to_undirected()")
