"""Graphs with one set of nodes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from linkassess._errors import InputError, check_choice, first
from linkassess._graph.base import LabelledGraph
from linkassess._graph.bipartite import BipartiteGraph
from linkassess._graph.libraries import Plain, check_distinct
from linkassess._labels import Labels, Nodes, as_labels, edge_ends, number, place_of

DIRECTIONS = {"both": (0, 1), "out": (0,), "in": (1,)}


def columns_as_rows(rows: Labels, columns: Labels, place: str = "") -> Nodes:
    """The row with the label of each column of a square matrix."""
    found = rows.get_indexer(columns)
    if (at := first(found < 0)) is not None:
        label = columns[at : at + 1].tolist()[0]
        raise InputError(f"{place}the column {label!r} has no row, so the matrix has two sides")
    return found.astype(np.uint32)


class OneModeGraph(LabelledGraph):
    def __init__(self, sources: Nodes, targets: Nodes, labels: Labels) -> None:
        """The nodes at the two ends of each edge, and the label of each node."""
        super().__init__((sources, targets), (labels, labels))

    @classmethod
    def from_edges(
        cls,
        sources: Iterable[Hashable],
        targets: Iterable[Hashable],
        *,
        nodes: Iterable[Hashable] = (),
    ) -> Self:
        """Build a graph from the labels at the two ends of each edge.

        Repeated edges count once. A loop is left out, but its node stays. Nodes are sorted by
        label, and `nodes` adds some that may have no edge.
        """
        ends = edge_ends(sources=sources, targets=targets)
        (first, second, _), labels = number("the graph", *ends, as_labels("nodes", nodes))
        return cls(first, second, labels)

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """Build a graph from a square NumPy array, SciPy sparse matrix or DataFrame.

        A positive value is an edge from its row to its column. A DataFrame gives its labels, which
        must be the same for both; otherwise nodes are labelled from 0.
        """
        cells = BipartiteGraph.from_matrix(matrix)
        (sources, targets), (rows, columns) = cells._ends, cells._labels
        if len(rows) != len(columns):
            raise InputError(f"matrix must be square, not {len(rows):,} by {len(columns):,}")
        if isinstance(rows, pd.RangeIndex) and not isinstance(columns, pd.RangeIndex):
            rows = columns
        return cls(
            sources,
            targets if rows.equals(columns) else columns_as_rows(rows, columns)[targets],
            rows,
        )

    @property
    def n_nodes(self) -> int:
        return len(self._labels[0])

    def labels(self) -> Labels:
        """The labels of the nodes, in the order of `degrees` and `to_scipy`."""
        return self._labels[0].copy()

    @classmethod
    def _from_plain(cls, plain: Plain) -> Self:
        check_distinct(plain.labels, place_of(None))
        (nodes,), labels = number("the graph", plain.labels)
        sources, targets = nodes[plain.sources], nodes[plain.targets]
        if cls._kind == "directed" and not plain.is_directed:
            sources, targets = np.append(sources, targets), np.append(targets, sources)
        return cls(sources, targets, labels)

    def _plain(self) -> Plain:
        return Plain(self._labels[0], *self._ends, self._kind == "directed", None)

    def _sorted_edges(self) -> tuple[int, Nodes, Nodes]:
        return self.n_nodes, *self._ends

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_nodes:,} nodes, {self.n_edges:,} edges>"


class Graph(OneModeGraph):
    """An immutable undirected graph without loops or repeated edges.

    Build one with `from_edges` or `read_graph`.

    Examples
    --------
    >>> graph = Graph.from_edges(["p", "q", "q"], ["q", "p", "r"])
    >>> graph
    <Graph: 3 nodes, 2 edges>
    >>> graph.degrees().to_dict()
    {'p': 1, 'q': 2, 'r': 1}
    """

    _kind = "undirected"

    def degrees(self) -> pd.Series[int]:
        """The number of edges at each node, by label."""
        return self._degrees(0, 1)


class DiGraph(OneModeGraph):
    """An immutable directed graph without loops or repeated edges. An edge may have a reverse.

    Build one with `from_edges` or `read_graph`.

    Examples
    --------
    >>> graph = DiGraph.from_edges(["p", "q", "q"], ["q", "p", "r"])
    >>> graph.degrees("out").to_dict()
    {'p': 1, 'q': 2, 'r': 0}
    """

    _kind = "directed"

    def degrees(self, direction: Literal["both", "out", "in"] = "both") -> pd.Series[int]:
        """The number of edges that leave each node, that enter it, or both, by label."""
        check_choice("direction", direction, DIRECTIONS)
        return self._degrees(*DIRECTIONS[direction])

    def to_undirected(self) -> Graph:
        """The same nodes, with an edge wherever there is one in either direction."""
        graph = Graph(*self._ends, self._labels[0])
        graph._origin = self._origin
        return graph
