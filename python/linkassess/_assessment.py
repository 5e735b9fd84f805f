"""The result of link assessment, and the tables that it answers with."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._errors import (
    InputError,
    InputTypeError,
    TooLargeError,
    check_choice,
    check_count,
    first,
)
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._labels import Nodes, as_labels, find, inverse, place_of
from linkassess._null import ALTERNATIVES, Alternative, Leaders, PooledNull
from linkassess._pilot import Method
from linkassess._resources import Effort
from linkassess._schedule import Schedule

StopReason: TypeAlias = Literal["n_resamples", "settled", "limit"]

# A row takes 64 bytes and its labels, and about twice that while the table is built.
MAX_TABLE_ROWS = 100_000_000
LEFT_OUT = np.iinfo(np.uint32).max


@dataclass(frozen=True)
class Diagnostics:
    """How an assessment was sampled.

    Attributes
    ----------
    method
        The chain.
    seed
        Passed as `rng`, it repeats the assessment.
    samples
        The number of random graphs.
    burn_in, thinning
        The rounds before a chain's first sample, and between its samples.
    batch
        The samples from each chain.
    stopped
        Why sampling ended: the given ``"n_resamples"``, a ``"settled"`` ranking, or the
        ``"limit"`` of 10,000.
    agreement
        The share of the best pairs that two halves of the samples last agreed on, if compared.
    """

    method: Method
    seed: int
    samples: int
    burn_in: int
    thinning: int
    batch: int
    stopped: StopReason
    agreement: float | None


class Assessment:
    """Every pair of one side or of a `Graph`, compared with the null model. `assess` returns it.

    Its tables have these columns:

    ==============  ==================================================================
    source, target  the labels of the two nodes
    observed        the neighbours that they share
    expected, std   the mean and standard deviation of that number in the null model
    z               (observed - expected) / std
    pvalue          the chance of sharing at least as many
    rank            the place among all pairs in the z* order; tied pairs share one
    linked          for a `Graph` only: whether the pair is an edge
    ==============  ==================================================================

    Queries use the `workers` and `progress` that `assess` was given.
    """

    def __init__(
        self, null: PooledNull, schedule: Schedule, diagnostics: Diagnostics, effort: Effort
    ) -> None:
        self._null, self._schedule, self._diagnostics = null, schedule, diagnostics
        self._observation, self._effort = null.observation, effort

    @property
    def graph(self) -> BipartiteGraph | Graph:
        return self._observation.graph

    @property
    def side(self) -> Side | None:
        """The assessed side, if the graph is bipartite."""
        return None if isinstance(self.graph, Graph) else self._observation.side

    @property
    def diagnostics(self) -> Diagnostics:
        return self._diagnostics

    @property
    def n_pairs(self) -> int:
        """The number of pairs that share a neighbour."""
        return self._observation.n_cooccurring

    def top(self, k: int = 20) -> pd.DataFrame:
        """The `k` best pairs that share a neighbour, best first. Ties go by label."""
        k = min(check_count("k", k, least=0), self.n_pairs)
        if k > MAX_TABLE_ROWS:
            raise TooLargeError(
                f"a table of {k:,} pairs is past the limit of {MAX_TABLE_ROWS:,}; "
                "ask for fewer with top(k), or stream them with iter_pairs()"
            )
        leaders = self._null.leaders(max(k, 1))
        pairs, cells = self._best_pairs(
            self._groups(leaders), range(len(self._observation.labels)), k
        )
        return self._table(pairs, cells, self._ranks(leaders))

    def pairs(self) -> pd.DataFrame:
        """Every pair that shares a neighbour, best first."""
        return self.top(self.n_pairs)

    def missing_links(self, k: int = 20) -> pd.DataFrame:
        """Of a `Graph`, the `k` best pairs that share a neighbour and are not yet an edge."""
        k, n_edges = check_count("k", k, least=0), self._one_mode("missing_links").n_edges
        wanted = k
        while True:
            # At worst, every edge ranks ahead of them.
            wanted = min(8 * wanted, k + n_edges)
            table = self.top(wanted)
            unlinked = table[~table["linked"]]
            if len(unlinked) >= k or len(table) == self.n_pairs:
                return unlinked.head(k).reset_index(drop=True)

    def spurious_links(self, k: int = 20) -> pd.DataFrame:
        """Of a `Graph`, the `k` edges that come last in the z* order, the last first."""
        k, graph = check_count("k", k, least=0), self._one_mode("spurious_links")
        edges = np.sort(inverse(self._observation.nodes)[np.column_stack(graph._ends)])
        cells = self._observation.core.cells_of(edges, self._effort.resources())
        worst = np.lexsort((edges[:, 1], edges[:, 0], -self._all_ranks[cells]))[:k]
        return self._table(edges[worst], cells[worst], self._all_ranks)

    def iter_pairs(self, *, chunk_size: int = 1_000_000) -> Iterator[pd.DataFrame]:
        """The rows of `pairs`, in tables of at most `chunk_size` rows, in no order of merit."""
        return self._chunks(check_count("chunk_size", chunk_size, least=1))

    def neighbors(self, node: Hashable, k: int | None = 10) -> pd.DataFrame:
        """The `k` best pairs of `node`, or all that share a neighbour; `node` is the source."""
        k = None if k is None else check_count("k", k, least=0)
        (number,) = self._find([node]).tolist()
        pairs, cells = self._observation.core.pairs_of(number, self._effort.resources())
        best = np.lexsort((pairs[:, 1], self._all_ranks[cells]))[:k]
        return self._table(pairs[best], cells[best], self._all_ranks)

    def score(
        self,
        pairs: Iterable[tuple[Hashable, Hashable]] | pd.DataFrame,
        *,
        alternative: Alternative = "greater",
    ) -> pd.DataFrame:
        """Any pairs, in the order given, whether or not they share a neighbour.

        Of a DataFrame, the columns `source` and `target` are used, or else the first two. With
        `alternative`, the p-value is for sharing ``"less"``, or is ``"two-sided"``.
        """
        check_choice("alternative", alternative, ALTERNATIVES)
        numbers = self._find_pairs(pairs)
        cells = self._observation.core.cells_of(numbers, self._effort.resources())
        return self._table(numbers, cells, self._all_ranks, alternative)

    def null(self, a: Hashable, b: Hashable) -> pd.Series[float]:
        """The share of the null draws at each co-occurrence, for one pair.

        These are the very draws behind the pair's row. They are not stored, so this runs the
        chains again.
        """
        first, second = self._find_pairs([(a, b)])[0].tolist()
        samples, core = self._diagnostics.samples, self._observation.core
        with self._effort.bar("Replaying", "graphs", samples) as resources:
            draws = pd.Series(core.histogram(self._schedule, (first, second), samples, resources))
        counts = pd.RangeIndex(draws.index.min(), draws.index.max() + 1, name="cooccurrence")
        return (draws.reindex(counts, fill_value=0) / draws.sum()).rename("probability")

    def __repr__(self) -> str:
        return (
            f"<Assessment: {self.n_pairs:,} co-occurring pairs among "
            f"{len(self._observation.labels):,} {f'{self.side} ' if self.side else ''}nodes, "
            f"{self._diagnostics.samples:,} samples>"
        )

    def _one_mode(self, query: str) -> Graph:
        if not isinstance(self.graph, Graph):
            raise InputTypeError(f"{query} needs a Graph; nodes of one side are never linked")
        return self.graph

    def _chunks(self, size: int) -> Iterator[pd.DataFrame]:
        everything = np.zeros(len(self._observation.counts), np.uint32)
        n_nodes = len(self._observation.labels)
        # A node has fewer partners than there are nodes.
        step = max(1, max(size, 1_000_000) // max(n_nodes, 1))
        for start in range(0, n_nodes, step):
            positions = range(start, min(start + step, n_nodes))
            pairs, cells = self._best_pairs(everything, positions, self.n_pairs)
            for row in range(0, len(cells), size):
                yield self._table(pairs[row : row + size], cells[row : row + size], self._all_ranks)

    def _best_pairs(
        self, groups: NDArray[np.uint32], positions: range, limit: int
    ) -> tuple[Nodes, NDArray[np.uint64]]:
        resources = self._effort.resources()
        core = self._observation.core
        return core.best_pairs(groups, positions.start, positions.stop, limit, resources)

    def _groups(self, leaders: Leaders) -> NDArray[np.uint32]:
        groups = np.full(len(self._observation.counts), LEFT_OUT, np.uint32)
        groups[leaders.cells] = leaders.groups
        return groups

    def _ranks(self, leaders: Leaders) -> NDArray[np.int64]:
        ranks = np.zeros(len(self._observation.counts), np.int64)
        ranks[leaders.cells] = leaders.ranks
        return ranks

    @cached_property
    def _all_ranks(self) -> NDArray[np.int64]:
        return self._ranks(self._null.leaders())

    def _table(
        self,
        pairs: Nodes,
        cell_numbers: NDArray[np.uint64],
        ranks: NDArray[np.int64],
        alternative: Alternative = "greater",
    ) -> pd.DataFrame:
        cells, labels = cell_numbers.view(np.intp), self._observation.labels
        columns = {
            "source": labels.take(pairs[:, 0]),
            "target": labels.take(pairs[:, 1]),
            "observed": self._observation.counts[cells].astype(np.int64),
            "expected": self._null.expected(cells),
            "std": self._null.std(cells),
            "z": self._null.z(cells),
            "pvalue": self._null.pvalue(cells, alternative),
            "rank": ranks[cells],
        }
        if isinstance(self.graph, Graph):
            columns["linked"] = self.graph._contains(*self._observation.nodes[pairs.T])
        return pd.DataFrame(columns, copy=False)

    def _find(self, nodes: Iterable[Hashable]) -> Nodes:
        wanted = as_labels("the list of nodes", nodes)
        return find(self._observation.labels, wanted, place_of(self.side))

    def _find_pairs(self, pairs: Any) -> Nodes:
        ends = _two_columns(pairs)
        numbers = np.column_stack([self._find(column) for column in ends])
        if (at := first(numbers[:, 0] == numbers[:, 1])) is not None:
            label = self._observation.labels[numbers[at]].tolist()[0]
            raise InputError(f"a pair needs two different nodes, but {label!r} stands twice")
        return numbers


def _two_columns(pairs: Any) -> list[Any]:
    if isinstance(pairs, pd.DataFrame) and pairs.shape[1] >= 2:
        named = {"source", "target"} <= set(pairs.columns)
        return [pairs["source"], pairs["target"]] if named else [pairs.iloc[:, 0], pairs.iloc[:, 1]]
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,):
        return list(pairs.T)
    if isinstance(pairs, Iterable) and not isinstance(pairs, pd.DataFrame):
        rows = list(pairs)
        if set(map(type, rows)).isdisjoint({str, bytes}):
            try:
                sources, targets = zip(*rows, strict=True) if rows else ((), ())
            except (TypeError, ValueError):
                pass
            else:
                return [sources, targets]
    raise InputTypeError("pairs must be a sequence of (a, b) pairs, or a table of two columns")
