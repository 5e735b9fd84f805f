"""The input of an assessment, as the core sees it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkassess import _core
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._graph.bipartite import end_of
from linkassess._labels import inverse, label_order
from linkassess._resources import Effort


class Observation:
    """One side of a graph, or an undirected graph, and the cells that its pairs fall into.

    A *pool* is all pairs with the same two degrees, and a *cell* those of a pool with the same
    co-occurrence. Every statistic is equal within a cell. Nodes are numbered by label here, so
    results do not depend on the order of the input, and ties go by label.
    """

    def __init__(self, graph: BipartiteGraph | Graph, side: Side, effort: Effort) -> None:
        self.graph, self.side = graph, side
        columns = [end_of(side), 1 - end_of(side)]
        orders = [label_order(graph._labels[end]) for end in columns]
        # The graph's own number of each assessed node.
        self.nodes = orders[0].astype(np.uint32)
        self.labels = graph._labels[columns[0]].take(orders[0])
        ends = [
            inverse(order)[graph._ends[end]] for order, end in zip(orders, columns, strict=True)
        ]

        resources = effort.resources()
        numbered = _core.Graph(graph._kind, list(map(len, orders)), ends, resources)
        self.core, (pool_starts, self.counts, pairs) = _core.observe(numbered, resources)
        self.pairs = pairs.view(np.int64)
        self._pool_starts = pool_starts.view(np.int64)

    @cached_property
    def pools(self) -> NDArray[np.uint32]:
        """The pool of each cell."""
        sizes = np.diff(self._pool_starts, append=len(self.counts))
        return np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)

    @cached_property
    def n_cooccurring(self) -> int:
        """How many pairs share a neighbour."""
        return int(self.pairs.sum() - self.pairs[self._pool_starts].sum())

    def __reduce__(self) -> tuple[Any, ...]:
        return Observation, (self.graph, self.side, Effort())
