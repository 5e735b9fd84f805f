"""The input of an assessment, as the core sees it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkassess import _core
from linkassess._pairs import PairSpace
from linkassess._resources import Effort


class Observation:
    """One side of a graph, or an undirected graph, and the cells that its pairs fall into.

    A *pool* is all pairs with the same two degrees, and a *cell* those of a pool with the same
    co-occurrence. Every statistic is equal within a cell.
    """

    def __init__(self, space: PairSpace, effort: Effort) -> None:
        self.space = space
        self.core, (pool_starts, self.counts, pairs) = _core.observe(space.core, effort.resources())
        self.pairs = pairs.view(np.int64)
        self.pool_starts = pool_starts.view(np.int64)

    @cached_property
    def pools(self) -> NDArray[np.uint32]:
        """The pool of each cell."""
        sizes = np.diff(self.pool_starts, append=len(self.counts))
        return np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)

    @cached_property
    def n_cooccurring(self) -> int:
        """How many pairs share a neighbour."""
        return int(self.pairs.sum() - self.pairs[self.pool_starts].sum())

    def __reduce__(self) -> tuple[Any, ...]:
        return Observation, (self.space, Effort())
