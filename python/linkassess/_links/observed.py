"""The input of an assessment, as the core sees it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linkassess import _core
from linkassess._arrays import Counts, cut_every
from linkassess._labels import Nodes
from linkassess._links.pairs import PairSpace
from linkassess._resources import Effort

# A large graph has too many cells for arrays of them all, so statistics take them in spans.
CELLS_A_SPAN = 2**18


class Cells(NamedTuple):
    """Some cells: the number of each, its pool, its co-occurrence and how many pairs it has."""

    numbers: Counts
    pools: Counts
    counts: NDArray[np.uint32]
    pairs: Counts

    @staticmethod
    def of(arrays: tuple[NDArray[Any], ...]) -> Cells:
        numbers, pools, counts, pairs = arrays
        return Cells(numbers.view(np.int64), pools.view(np.int64), counts, pairs.view(np.int64))

    @staticmethod
    def joined(parts: Iterable[Cells]) -> Cells:
        return Cells(*map(np.concatenate, zip(*parts, strict=True)))

    def picked(self, which: NDArray[np.intp] | slice) -> Cells:
        return Cells._make(field[which] for field in self)

    def where(self, is_wanted: NDArray[np.bool_]) -> Cells:
        return self.picked(np.flatnonzero(is_wanted))


class Observation:
    """One side of a graph, or an undirected graph, and the cells that its pairs fall into.

    A *pool* is all pairs with the same two degrees, and a *cell* those of a pool with the same
    co-occurrence. Every statistic is equal within a cell.
    """

    def __init__(self, space: PairSpace, effort: Effort) -> None:
        self.space = space
        self.core = _core.Observed(space.core, effort.resources())
        self.n_cooccurring = self.core.n_cooccurring()
        _, self.n_cells = self.core.sizes()

    def spans(self) -> Iterator[Cells]:
        """All cells that have a pair, by their numbers, in at least one part."""
        ends = np.cumsum(self.core.cells_by_class(), dtype=np.int64)
        for classes in cut_every(CELLS_A_SPAN, ends):
            yield Cells.of(self.core.cells(classes.start, classes.stop))

    def cells_of(self, pairs: Nodes, effort: Effort) -> Cells:
        return Cells.of(self.core.cells_of(pairs, effort.resources()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Observation, (self.space, Effort())
