"""How much some graphs look like a real one."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._arrays import FULL_BIN_NODES, Counts, Floats, bin_starts, share
from linkassess._comparison.spectrum import leading_eigenvalues
from linkassess._errors import InputError, InputTypeError, check_type, extra
from linkassess._graph import AnyGraph, BipartiteGraph, DiGraph, Graph
from linkassess._graph.base import Cost
from linkassess._resources import Effort, RandomSource, seed_from
from linkassess._triangles.bipartite import BipartiteClustering
from linkassess._triangles.undirected import CountedClustering

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REAL = "real"
EIGENVALUES = 25
SOURCES, WITHIN_DIAMETER = 512, 0.9


class Portrait(NamedTuple):
    """A graph's row of the table, and its curves in the figure."""

    row: dict[str, float]
    nodes_by_degree: pd.Series[int]
    # Named for what it holds: clustering or metamorphosis.
    closure_by_bin: pd.Series[float]
    # For the eigenvalues, of which the figure alone needs many.
    graph: Graph
    component_sizes: Counts
    # The share of the connected pairs within each distance, from 0.
    within: Floats

    def eigenvalues(self) -> Floats:
        return leading_eigenvalues(self.graph.to_scipy(), EIGENVALUES)


class Comparison(pd.DataFrame):
    """The table of `compare`, with a figure of its own. Tables derived from it are plain."""

    _metadata: ClassVar[list[str]] = ["_portraits"]
    _portraits: dict[Hashable, Portrait]

    def plot(self) -> Figure:  # type: ignore[override]
        """Degrees, clustering, eigenvalues, distances, components and isolated nodes."""
        with extra("plot"):
            from linkassess._plots.comparison import comparison_figure

        return comparison_figure(self._portraits)


def compare(
    graph: AnyGraph,
    others: Mapping[Any, Any],
    *,
    rng: RandomSource = 0,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Set a real graph beside others, such as those of some models: a row each, ``"real"`` first.

    All measures but `reciprocity` ignore directions. The table's `plot` draws them in full.

    Parameters
    ----------
    others
        By name: graphs of linkassess, NetworkX or igraph. They must be bipartite if `graph` is.
    rng
        Picks the 512 nodes from which distances are measured.
    workers, progress
        As for `clustering`.

    Examples
    --------
    >>> ring, star = (Graph.from_edges(range(5), ends) for ends in ([1, 2, 3, 4, 0], [0] * 5))
    >>> compare(ring, {"star": star})[["edges", "max_degree", "degree_ks"]]
           edges  max_degree  degree_ks
    graph
    real       5           2        0.0
    star       4           4        0.8
    """
    check_type("graph", graph, AnyGraph)
    check_type("others", others, Mapping)
    if REAL in others:
        raise InputError(f"the name {REAL!r} is for the first graph; give the other one another")
    graphs = {REAL: graph} | {name: _like(graph, name, other) for name, other in others.items()}
    seed, effort = seed_from(rng), Effort(workers, progress)
    portraits: dict[Hashable, Portrait] = {
        name: _portrait(each, seed, effort) for name, each in graphs.items()
    }
    rows = [each.row | _gaps(portraits[REAL], each) for each in portraits.values()]
    table = Comparison(rows, pd.Index(list(portraits), name="graph", tupleize_cols=False))
    table._portraits = portraits
    return table


def _like(graph: AnyGraph, name: Hashable, other: Any) -> AnyGraph:
    is_bipartite = isinstance(graph, BipartiteGraph)
    if isinstance(other, AnyGraph):
        if isinstance(other, BipartiteGraph) != is_bipartite:
            raise InputTypeError(f"of the real graph and {name!r}, only one is bipartite")
        return other
    if not hasattr(other, "is_directed"):
        raise InputTypeError(f"{name!r} must be a graph, not {type(other).__name__}")
    kind = BipartiteGraph if is_bipartite else DiGraph if other.is_directed() else Graph
    return kind.from_igraph(other) if hasattr(other, "vs") else kind.from_networkx(other)


def _portrait(graph: AnyGraph, seed: int, effort: Effort) -> Portrait:
    from scipy.sparse.csgraph import connected_components

    effort = graph._afford("comparing", Cost(120, 120, 0, 40), effort)
    closing: dict[str, float]
    if isinstance(graph, BipartiteGraph):
        plain = graph._plain()
        linked = Graph(plain.sources, plain.targets, pd.RangeIndex(len(plain.labels)))
        butterflies = BipartiteClustering(graph, effort)
        nodes = butterflies.by_node
        closure = nodes["metamorphosis"].groupby(bin_starts(np.asarray(nodes["degree"]))).mean()
        closing = {"metamorphosis": butterflies.metamorphosis}
    else:
        linked = graph.to_undirected() if isinstance(graph, DiGraph) else graph
        counted = CountedClustering(linked, effort)
        closure = counted._exact_by_bin().rename("clustering")
        closing = {"transitivity": counted.transitivity, "average": counted.average}
        if isinstance(graph, DiGraph):
            closing["reciprocity"] = 2 * (graph.n_edges - linked.n_edges) / max(graph.n_edges, 1)

    degrees = np.asarray(linked.degrees())
    matrix = linked.to_scipy()
    sizes = np.bincount(connected_components(matrix, directed=False)[1])
    sizes = sizes[sizes > 1]
    within = _distances(linked, degrees, seed, effort)
    row = {
        "nodes": linked.n_nodes,
        "edges": graph.n_edges,
        "isolated": int(np.count_nonzero(degrees == 0)),
        "max_degree": int(degrees.max(initial=0)),
        **closing,
        "eigenvalue": float(leading_eigenvalues(matrix, 1).max(initial=0)),
        "components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
        "effective_diameter": float(np.interp(WITHIN_DIAMETER, within, range(len(within)))),
    }
    counts = pd.Series(degrees[degrees > 0]).value_counts().sort_index()
    return Portrait(row, counts, closure, linked, sizes, within)


def _distances(graph: Graph, degrees: Counts, seed: int, effort: Effort) -> Floats:
    linked = np.flatnonzero(degrees)
    sources = np.random.default_rng(seed).choice(linked, min(SOURCES, len(linked)), replace=False)
    with effort.bar("Measuring distances", "nodes", len(sources)) as resources:
        pairs = _core.distances(graph._numbered(resources), sources.tolist(), resources)
    return share(np.cumsum([0, *pairs]), sum(pairs))


def _gaps(real: Portrait, other: Portrait) -> dict[str, float]:
    counts = pd.concat([real.nodes_by_degree, other.nodes_by_degree], axis="columns").sort_index()
    below = share(counts.fillna(0).cumsum().to_numpy(float), counts.sum().to_numpy(float))
    nodes = real.nodes_by_degree.groupby(bin_starts(np.asarray(real.nodes_by_degree.index))).sum()
    bins = nodes.index[nodes >= FULL_BIN_NODES]
    gaps = (other.closure_by_bin.reindex(bins, fill_value=0) - real.closure_by_bin[bins]).abs()
    return {
        "degree_ks": float(abs(np.diff(below)).max(initial=0)),
        f"{real.closure_by_bin.name}_gap": gaps.max(),
    }
