"""How fast a chain forgets a graph, as tables and a figure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._chains.pilot import (
    METHODS,
    PACES,
    PILOT_KEY,
    SHORT_PILOT_ROUNDS,
    Method,
    Pilot,
    Trace,
    chain_cost,
    plateau_of,
    sides_of,
)
from linkassess._errors import check_choice, check_type, extra
from linkassess._graph import AnyGraph
from linkassess._resources import Effort, RandomSource, key_from, seed_from

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Theta follows all pairs within this many groups of nodes with equal degrees.
THETA_GROUPS = 8
THETA_GROUP_NODES = 16


@dataclass(frozen=True, eq=False, repr=False)
class Mixing:
    """What pilot chains showed on one graph. `mixing` returns it.

    Attributes
    ----------
    method
        The chain.
    burn_in
        The rounds that `randomize` runs.
    thinning
        The rounds after which the co-occurrences have lost most of their correlation.
    spacing
        The rounds between the graphs of `samples`.
    by_round
        From round 0, the input: `perturbation`, the share of the input's edges that are gone;
        `theta`, how unlike pairs with equal degrees still are, which ends near 1; and `drift`, the
        distance of the furthest sentinel from its plateau.
    sentinels
        Each sentinel's distance from its plateau, in standard deviations, by round. The columns
        give the side that it watches, its kind and a number.
    """

    method: Method
    burn_in: int
    thinning: int
    spacing: int
    by_round: pd.DataFrame
    sentinels: pd.DataFrame

    def plot(self) -> Figure:
        """Perturbation, theta and the sentinels by round, with the burn-in. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.links import mixing_figure

        return mixing_figure(self)

    def __repr__(self) -> str:
        rounds = f"burn-in {self.burn_in:,}, thinning {self.thinning:,}, spacing {self.spacing:,}"
        return f"<Mixing of {self.method!r}, in rounds: {rounds}>"


def mixing(
    graph: AnyGraph,
    *,
    method: Method = "global",
    rng: RandomSource = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Mixing:
    """Measure how many rounds a chain needs to forget `graph`.

    The options are those of `randomize`. Without `rng`, these are the very pilot chains that
    decide its default `rounds`; with one, they are others.

    Examples
    --------
    >>> from linkassess import Graph
    >>> ring = Graph.from_edges(range(1000), [*range(1, 1000), 0])
    >>> report = mixing(ring)
    >>> report.by_round["perturbation"][[0, report.burn_in]].round(1).tolist()
    [0.0, 1.0]
    """
    check_type("graph", graph, AnyGraph)
    check_choice("method", method, METHODS)
    key, effort = (
        PILOT_KEY if rng is None else key_from(seed_from(rng)),
        graph._afford("randomising", chain_cost(graph), Effort(workers, progress)),
    )

    numbered = graph._numbered(effort.resources()).by_degree(effort.resources())
    theta = _Theta(_alike_groups(numbered, is_directed=graph._kind == "directed"))
    pilot = Pilot(numbered, method, sides_of(graph), effort, key, theta.groups, theta.add)
    pace = pilot.pace(SHORT_PILOT_ROUNDS)
    if rng is None:
        PACES.setdefault(graph, {})[method] = pace
    pilot.run_to(max(pace.burn_in, SHORT_PILOT_ROUNDS))

    plateau = plateau_of(pilot.trace)
    offsets = pilot.trace.mean(axis=0) - plateau.mean(axis=(0, 1))
    # A count that stands still on its plateau is measured in its own unit.
    deviations = plateau.std(axis=(0, 1))
    names = pd.DataFrame(pilot.names, columns=["side", "kind"])
    sentinels = pd.DataFrame(
        offsets / np.where(deviations > 0, deviations, 1),
        pd.RangeIndex(len(offsets), name="round"),
        pd.MultiIndex.from_frame(names.assign(number=names.groupby(["side", "kind"]).cumcount())),
    ).sort_index(axis=1)
    kept = pilot.kept.mean(axis=0)
    columns = {
        "perturbation": (kept[0] - kept) / max(kept[0], 1),
        "theta": theta.by_round(),
        "drift": sentinels.abs().max(axis=1),
    }
    return Mixing(method, *pace, pd.DataFrame(columns, sentinels.index), sentinels)


def _alike_groups(graph: _core.Graph, *, is_directed: bool) -> list[list[int]]:
    """Some left nodes of each of the degrees whose pairs share the most neighbours."""
    left, right = graph.degrees()
    classes = left << 32 | right if is_directed else left
    distinct, firsts, sizes = np.unique(classes, return_index=True, return_counts=True)
    # Two nodes make one pair, which has no other to differ from.
    merit = np.where(sizes > 2, np.minimum(sizes, THETA_GROUP_NODES) * left[firsts], 0)
    best = [at for at in np.argsort(-merit, kind="stable")[:THETA_GROUPS] if merit[at]]
    members = (np.flatnonzero(classes == distinct[at]) for at in best)
    # Spread out, because nodes with close labels often come from one part of the graph.
    return [
        nodes[:: max(len(nodes) // THETA_GROUP_NODES, 1)][:THETA_GROUP_NODES].tolist()
        for nodes in members
    ]


class _Theta:
    """The spread among the pairs of a group, over that which noise alone would cause.

    It is the root of an analysis of variance's F, with pairs as treatments and chains as blocks.
    """

    def __init__(self, groups: list[list[int]]) -> None:
        self.groups = groups
        self._between_pairs: list[NDArray[np.float64]] = []
        self._between_chains: list[NDArray[np.float64]] = []

    def add(self, cooccurrences: Trace) -> None:
        ends = np.cumsum([len(group) * (len(group) - 1) // 2 for group in self.groups], dtype=int)
        for pairs in np.split(cooccurrences, ends, axis=2)[:-1]:
            pairs -= pairs.mean(axis=2, keepdims=True)
        chains = len(cooccurrences)
        self._between_pairs.append(chains * np.square(cooccurrences.mean(axis=0)).sum(axis=1))
        self._between_chains.append(cooccurrences.var(axis=0, ddof=1).sum(axis=1))

    def by_round(self) -> NDArray[np.float64]:
        """NaN if no pair varies."""
        noise = plateau_of(np.concatenate(self._between_chains)[None]).mean()
        theta: NDArray[np.float64] = np.sqrt(
            np.concatenate(self._between_pairs) / (noise or np.nan)
        )
        return theta
