"""The pairs of one side, or of an undirected graph: from labels to the core's numbers and back."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._errors import (
    InputError,
    InputTypeError,
    check_count,
    check_type,
    first,
)
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._graph.base import Cost
from linkassess._graph.bipartite import end_of
from linkassess._labels import Nodes, as_labels, find, inverse, label_order, place_of
from linkassess._memory import BYTES_A_ROW, SMALL_JOB_BYTES, check_rows
from linkassess._resources import Effort

Pairs: TypeAlias = Iterable[tuple[Hashable, Hashable]] | pd.DataFrame
# The kind of a graph, the sizes of its sides, and the ends of its edges, the assessed side first.
Numbered: TypeAlias = tuple[str, list[int], list[Nodes]]

# So many fit any memory.
FEW_ROWS = SMALL_JOB_BYTES // BYTES_A_ROW
ORDERING = Cost(32, 60)


class PairSpace:
    """Nodes are numbered by label, so the input's order does not matter and ties go by label."""

    def __init__(self, graph: BipartiteGraph | Graph, side: Side, effort: Effort) -> None:
        check_type("graph", graph, BipartiteGraph | Graph)
        if isinstance(graph, Graph) and end_of(side):
            raise InputError("side does not apply to an undirected graph, which has no sides")
        graph._afford("ordering", ORDERING)
        self.graph = graph
        self.side = None if isinstance(graph, Graph) else side
        self._ends = [end_of(side), 1 - end_of(side)]
        orders = [label_order(graph._labels[end]).astype(np.uint32) for end in self._ends]
        # The graph's own number of each node, and of each node of the other side.
        self.nodes, self._others = orders
        self.labels = graph._labels[self._ends[0]].take(self.nodes)
        self.core = ordered(self.numbered(), effort)

    def numbered(self) -> Numbered:
        orders = self.nodes, self._others
        ends = list(map(_renumbered, (self.graph._ends[at] for at in self._ends), orders))
        return self.graph._kind, list(map(len, orders)), ends

    @property
    def n_pairs(self) -> int:
        return len(self.labels) * (len(self.labels) - 1) // 2

    def describe(self) -> str:
        return f"{len(self.labels):,} {self.side + ' ' if self.side else ''}nodes"

    def find(self, nodes: Iterable[Hashable]) -> Nodes:
        return find(self.labels, as_labels("the list of nodes", nodes), place_of(self.side))

    def find_pairs(self, pairs: Pairs) -> Nodes:
        numbers = np.column_stack([self.find(column) for column in _two_columns(pairs)])
        if (at := first(numbers[:, 0] == numbers[:, 1])) is not None:
            label = self.labels[numbers[at]].tolist()[0]
            raise InputError(f"a pair needs two different nodes, but {label!r} stands twice")
        return numbers

    def table(self, pairs: Nodes, **columns: NDArray[Any]) -> pd.DataFrame:
        ends = {"source": self.labels.take(pairs[:, 0]), "target": self.labels.take(pairs[:, 1])}
        if isinstance(self.graph, Graph):
            columns["linked"] = self.are_edges(pairs, "linked")
        return pd.DataFrame({**ends, **columns}, copy=False)

    def best_neighbors(
        self, ranking: _core.Ranking, node: Hashable | None, k: int | None, effort: Effort
    ) -> tuple[Nodes, NDArray[np.int64], NDArray[np.float64]]:
        """The `k` best pairs of one node, or of each."""
        everyone = len(self.labels)
        k = everyone if k is None else min(check_count("k", k, least=0), everyone)
        nodes = np.arange(everyone, dtype=np.uint32) if node is None else self.find([node])
        if k * len(nodes) > FEW_ROWS:
            check_rows(self.most_partners(k), "ask for a smaller k")
        with effort.bar("Ranking", "nodes", len(nodes)) as resources:
            return ranking.neighbors(nodes, k, resources)

    def best_unlinked(self, top: Callable[[int], pd.DataFrame], k: int) -> pd.DataFrame:
        """The `k` first rows of `top` that are no edge."""
        wanted = k = check_count("k", k, least=0)
        n_edges = self._one_mode("missing_links").n_edges
        while True:
            # At worst, every edge ranks ahead of them.
            wanted = min(8 * wanted, k + n_edges)
            table = top(wanted)
            unlinked = table[~table["linked"]]
            if len(unlinked) >= k or len(table) < wanted:
                return unlinked.head(k).reset_index(drop=True)

    def edges(self, query: str) -> Nodes:
        """As pairs, each with its lower node first."""
        return np.sort(inverse(self.nodes)[np.column_stack(self._one_mode(query)._ends)])

    def are_edges(self, pairs: Nodes, query: str) -> NDArray[np.bool_]:
        return self._one_mode(query)._contains(*self.nodes[pairs.T])

    def most_partners(self, k: int) -> int:
        """A bound on the partners that all nodes have, if each counts at most `k`."""
        return self.core.most_partners(k)

    def _one_mode(self, query: str) -> Graph:
        if not isinstance(self.graph, Graph):
            raise InputTypeError(f"{query} needs a Graph; nodes of one side are never linked")
        return self.graph

    def __reduce__(self) -> tuple[Any, ...]:
        return PairSpace, (self.graph, self.side or "left", Effort())


def ordered(graph: Numbered, effort: Effort) -> _core.Ordered:
    resources = effort.resources()
    return _core.Ordered(_core.Graph(*graph, resources), resources)


def _renumbered(nodes: Nodes, order: Nodes) -> Nodes:
    """Most graphs are in the order of their labels already."""
    return nodes if (order[1:] > order[:-1]).all() else inverse(order)[nodes]


def _two_columns(pairs: Any) -> list[Any]:
    if isinstance(pairs, pd.DataFrame) and pairs.shape[1] >= 2:
        named = {"source", "target"} <= set(pairs.columns)
        return [pairs["source"], pairs["target"]] if named else [pairs.iloc[:, 0], pairs.iloc[:, 1]]
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,):
        return list(pairs.T)
    if not isinstance(pairs, pd.DataFrame) and np.iterable(pairs):
        rows = list(pairs)
        if set(map(type, rows)).isdisjoint({str, bytes}):
            try:
                sources, targets = zip(*rows, strict=True) if rows else ((), ())
            except (TypeError, ValueError):
                pass
            else:
                return [sources, targets]
    raise InputTypeError("pairs must be a sequence of (a, b) pairs, or a table of two columns")
