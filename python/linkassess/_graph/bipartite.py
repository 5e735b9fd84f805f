"""Graphs with two sides."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._errors import InputError, InputTypeError, check_choice, check_count, first
from linkassess._graph.base import LabelledGraph
from linkassess._graph.libraries import Plain, check_distinct
from linkassess._labels import (
    Labels,
    Nodes,
    as_labels,
    edge_ends,
    is_arrow,
    joined,
    number,
    place_of,
)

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

        if is_arrow(matrix) and hasattr(matrix, "columns"):
            import pyarrow as pa

            matrix = pa.table(matrix).to_pandas()
        values: Any = matrix
        try:
            if isinstance(matrix, pd.DataFrame):
                values = matrix.to_numpy(float, na_value=np.nan)
            elif not issparse(matrix):
                values = np.asarray(np.ma.filled(matrix, 0))
                values = values if values.dtype.kind in "biufc" else values.astype(float)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputTypeError(f"matrix must hold numbers only: {error}") from None
        if values.dtype.kind == "c":
            raise InputTypeError("matrix must hold real numbers, not complex ones")
        if values.ndim != 2:
            raise InputError(f"matrix must have two dimensions, not {values.ndim}")
        check_count("the size of a side", max(values.shape), least=0, most=_core.MAX_NODES)

        axes = matrix.axes if isinstance(matrix, pd.DataFrame) else map(pd.RangeIndex, values.shape)
        rows, columns = map(_unique_labels, ("index", "columns"), axes)
        # SciPy takes neither half floats nor the other byte order.
        is_usual = issparse(values) or (values.dtype.isnative and values.dtype != np.float16)
        cells = coo_array(values if is_usual else values.astype(float), dtype=float, copy=True)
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

    @classmethod
    def _from_plain(cls, plain: Plain) -> Self:
        labels, sources, targets, _, is_right = plain
        if is_right is None:
            raise InputError(
                "sides are never guessed: give every node a `bipartite` of 0 or 1 or, in igraph, "
                "a `type` of false or true"
            )
        if (at := first(is_right[sources] == is_right[targets])) is not None:
            edge = tuple(labels[[sources[at], targets[at]]].tolist())
            raise InputError(
                f"the edge {edge} lies within the {SIDES[int(is_right[sources[at]])]} side"
            )
        is_reversed, sides = is_right[sources], []
        nodes = np.empty(len(labels), np.uint32)
        for side, is_member, is_target in zip(
            SIDES, (~is_right, is_right), (is_reversed, ~is_reversed), strict=True
        ):
            own = (
                as_labels(side, labels[is_member].tolist())
                if labels.dtype == object
                else labels[is_member]
            )
            check_distinct(own, place_of(side))
            (nodes[is_member],), own = number(side, own)
            sides.append((nodes[np.where(is_target, targets, sources)], own))
        return cls(*sides)

    def _plain(self) -> Plain:
        is_right = np.arange(self.n_left + self.n_right) >= self.n_left
        targets = self._ends[1] + np.uint32(self.n_left)
        return Plain(joined(*self._labels), self._ends[0], targets, False, is_right)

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
