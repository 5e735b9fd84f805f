"""Graphs with two sides."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._errors import InputError, InputTypeError, check_choice, check_count, first
from linkassess._graph.base import LabelledGraph
from linkassess._labels import Labels, Nodes, as_labels, edge_ends, number

Side: TypeAlias = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")


class BipartiteGraph(LabelledGraph):
    """An immutable graph whose edges each join a left node to a right node, at most once.

    Each side has labels of its own, so one label may name a node on both. Build a graph with
    `from_edges`, `from_matrix` or `read_bipartite`.

    Examples
    --------
    >>> graph = BipartiteGraph.from_edges(["tea", "tea", "milk"], [1, 2, 2])
    >>> graph
    <BipartiteGraph: 2 left nodes, 2 right nodes, 3 edges>
    >>> graph.degrees("left").to_dict()
    {'milk': 1, 'tea': 2}
    """

    _kind = "bipartite"

    def __init__(self, left: tuple[Nodes, Labels], right: tuple[Nodes, Labels]) -> None:
        """For each side, the node at that end of each edge, and the label of each node."""
        super().__init__((left[0], right[0]), (left[1], right[1]))

    @classmethod
    def from_edges(
        cls,
        left: Iterable[Hashable],
        right: Iterable[Hashable],
        *,
        left_nodes: Iterable[Hashable] = (),
        right_nodes: Iterable[Hashable] = (),
    ) -> Self:
        """Build a graph from the labels at the two ends of each edge.

        Repeated edges count once, and nodes are sorted by label. `left_nodes` and `right_nodes`
        add nodes that may have no edge.
        """
        ends, sides = edge_ends(left=left, right=right), []
        for side, labels, isolated in zip(SIDES, ends, (left_nodes, right_nodes), strict=True):
            (nodes, _), distinct = number(side, labels, as_labels(f"{side}_nodes", isolated))
            sides.append((nodes, distinct))
        return cls(*sides)

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """Build a graph from a NumPy array, a SciPy sparse matrix or a DataFrame.

        Rows are left nodes and columns right nodes, in their order. A DataFrame gives its labels;
        otherwise nodes are labelled from 0. A positive value is an edge, and zero or NaN is none.
        """
        from scipy.sparse import coo_array, issparse

        values: Any = matrix
        try:
            if isinstance(matrix, pd.DataFrame):
                values = matrix.to_numpy(float, na_value=np.nan)
            elif not issparse(matrix):
                values = np.asarray(np.ma.filled(matrix, 0))
                values = values if values.dtype.kind in "biuf" else values.astype(float)
        except (TypeError, ValueError) as error:
            raise InputTypeError(f"matrix must hold numbers only: {error}") from None
        if values.ndim != 2:
            raise InputError(f"matrix must have two dimensions, not {values.ndim}")
        check_count("the size of a side", max(values.shape), least=0, most=_core.MAX_NODES)

        axes = matrix.axes if isinstance(matrix, pd.DataFrame) else map(pd.RangeIndex, values.shape)
        rows, columns = map(_unique_labels, ("index", "columns"), axes)
        cells = coo_array(values, dtype=float, copy=True)
        cells.sum_duplicates()
        if (at := first(cells.data < 0)) is not None:
            place = f"row {rows[cells.row[at]]}, column {columns[cells.col[at]]}"
            raise InputError(f"matrix has the negative value {cells.data[at]:g} in {place}")
        is_edge = cells.data > 0
        left, right = (ends[is_edge].astype(np.uint32) for ends in (cells.row, cells.col))
        return cls((left, rows), (right, columns))

    @property
    def n_left(self) -> int:
        return len(self._labels[0])

    @property
    def n_right(self) -> int:
        return len(self._labels[1])

    def labels(self, side: Side) -> Labels:
        """The labels of one side, in the order of `degrees` and `to_scipy`."""
        return self._labels[end_of(side)].copy()

    def degrees(self, side: Side) -> pd.Series[int]:
        """The number of edges at each node of one side, by label."""
        return self._degrees(end_of(side))

    def __repr__(self) -> str:
        sizes = f"{self.n_left:,} left nodes, {self.n_right:,} right nodes, {self.n_edges:,} edges"
        return f"<BipartiteGraph: {sizes}>"


def end_of(side: str) -> int:
    """Which end of an edge lies on a side."""
    check_choice("side", side, SIDES)
    return SIDES.index(side)


def _unique_labels(axis: str, values: Labels) -> Labels:
    labels = as_labels(f"the matrix's {axis}", values)
    if labels.has_duplicates:
        repeated = labels[labels.duplicated()].tolist()[0]
        raise InputError(f"the label {repeated!r} stands twice in the matrix's {axis}")
    return labels
