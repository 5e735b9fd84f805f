"""Rankings to compare z* with."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._errors import InputError, check_choice, check_count
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._labels import Nodes
from linkassess._links.null import PooledNull
from linkassess._links.pairs import FEW_ROWS, Pairs, PairSpace
from linkassess._links.result import Assessment
from linkassess._memory import check_rows
from linkassess._resources import Effort

GraphMeasure: TypeAlias = Literal[
    "cooccurrence",
    "jaccard",
    "cosine",
    "pearson",
    "lift",
    "hypergeometric",
    "adamic_adar",
    "resource_allocation",
]
NullMeasure: TypeAlias = Literal["leverage", "z"]
NULL_MEASURES = get_args(NullMeasure)
MEASURES = get_args(GraphMeasure) + NULL_MEASURES


class Similarity:
    """Pairs ranked by one measure. `similarity` returns it.

    Its tables have `source`, `target`, `observed` (the shared neighbours) and `score`, of which
    more is better. Those of a `Graph` also say whether a pair is `linked`. Ties go by label.
    """

    def __init__(
        self, space: PairSpace, measure: str, null: PooledNull | None, effort: Effort
    ) -> None:
        self._space, self._measure, self._null, self._effort = space, measure, null, effort

    @property
    def measure(self) -> str:
        return self._measure

    def top(self, k: int = 20) -> pd.DataFrame:
        """The `k` best pairs that share a neighbour, best first."""
        k = min(check_count("k", k, least=0), self._space.n_pairs)
        if k > FEW_ROWS:
            most = self._space.most_partners(len(self._space.labels)) // 2
            check_rows(min(k, most), "ask for fewer")
        return self._table(*self._ranking.top(k, self._effort.resources()))

    def missing_links(self, k: int = 20) -> pd.DataFrame:
        """Of a `Graph`, the `k` best pairs that share a neighbour and are not yet an edge."""
        return self._space.best_unlinked(self.top, k)

    def neighbors(self, node: Hashable | None = None, k: int | None = 10) -> pd.DataFrame:
        """The `k` best pairs of `node` that share a neighbour; without `node`, of every node."""
        return self._table(*self._space.best_neighbors(self._ranking, node, k, self._effort))

    def score(self, pairs: Pairs) -> pd.DataFrame:
        """Any pairs, in the order given, whether or not they share a neighbour."""
        numbers = self._space.find_pairs(pairs)
        return self._table(*self._ranking.score(numbers, self._effort.resources()))

    def __repr__(self) -> str:
        return f"<Similarity: {self._measure} among {self._space.describe()}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Similarity, (self._space, self._measure, self._null, self._effort)

    @cached_property
    def _ranking(self) -> _core.Ranking:
        if self._null is None:
            return self._space.core.ranking(self._measure)
        null = self._null
        statistic = null.z if self._measure == "z" else lambda c: c.counts - null.expected(c)
        return null.observation.core.ranking(null.by_cell(statistic))

    def _table(
        self, pairs: Nodes, counts: NDArray[np.int64], scores: NDArray[np.float64]
    ) -> pd.DataFrame:
        return self._space.table(pairs, observed=counts, score=scores)


def similarity(
    graph: BipartiteGraph | Graph | Assessment,
    measure: GraphMeasure | NullMeasure,
    *,
    side: Side | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Similarity:
    """Rank pairs of nodes by a classic measure of their shared neighbours.

    Parameters
    ----------
    graph
        A `BipartiteGraph` or a `Graph`; or an `Assessment`, which stands for its graph and side.
    measure
        ``"cooccurrence"``, ``"jaccard"``, ``"cosine"``, ``"pearson"``, ``"lift"``,
        ``"hypergeometric"`` (minus the natural logarithm of the upper tail), ``"adamic_adar"`` or
        ``"resource_allocation"``. Of an assessment, also ``"leverage"`` and ``"z"``.
    side
        The side of a bipartite graph whose pairs are ranked; the left by default.
    workers, progress
        As for `assess`. The result's queries use them.

    Examples
    --------
    >>> graph = BipartiteGraph.from_edges(["tea", "tea", "milk", "jam"], [1, 2, 2, 3])
    >>> similarity(graph, "jaccard").top()
      source target  observed  score
    0   milk    tea         1    0.5
    """
    check_choice("measure", measure, MEASURES)
    effort = Effort(workers, progress)
    if isinstance(graph, Assessment):
        if side not in (None, graph.side):
            raise InputError(f"side must be the assessed one, {graph.side!r}, not {side!r}")
        null = graph._null if measure in NULL_MEASURES else None
        return Similarity(graph._space, measure, null, effort)
    if measure in NULL_MEASURES:
        raise InputError(f"{measure!r} needs the null model; pass the result of assess(graph)")
    space = PairSpace(graph, "left" if side is None else side, effort)
    return Similarity(space, measure, None, effort)
