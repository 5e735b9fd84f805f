"""From tallies to statistics: p, z and the z* order, cell by cell."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linkassess._arrays import Floats
from linkassess._observed import Observation

Alternative: TypeAlias = Literal["greater", "less", "two-sided"]
ALTERNATIVES = ("greater", "less", "two-sided")

# Below this share of the draws, the order goes by z alone. It is the resolution of 10,000 plain
# samples, and it is fixed so that pools with different numbers of draws stay comparable.
TAIL_FLOOR = 1e-4

Cells: TypeAlias = NDArray[np.intp]


class Tally(NamedTuple):
    """Sums over the draws of some samples: the first three by pool, the last two by cell."""

    draws: NDArray[np.uint64]
    sums: NDArray[np.uint64]
    squares: NDArray[np.uint64]
    at_least: NDArray[np.uint64]
    at_most: NDArray[np.uint64]

    def absorb(self, other: Tally) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine += theirs


class Leaders(NamedTuple):
    """The first cells of the z* order. Tied cells form a group and follow one another."""

    cells: Cells
    groups: NDArray[np.intp]
    # The number of pairs before each group, then in all groups.
    pairs_before: NDArray[np.int64]

    def by_cell(self, n_cells: int) -> NDArray[np.int64]:
        """The rank of each leading cell, and 0 for the others."""
        ranks = np.zeros(n_cells, np.int64)
        ranks[self.cells] = self.pairs_before[self.groups] + 1
        return ranks


@dataclass(frozen=True)
class PooledNull:
    observation: Observation
    tally: Tally

    @cached_property
    def _draws(self) -> Floats:
        # The pool of a lone node with itself has neither draws nor pairs.
        return np.maximum(self.tally.draws, 1).astype(float)

    @cached_property
    def _means(self) -> Floats:
        return self.tally.sums / self._draws

    @cached_property
    def _deviations(self) -> Floats:
        # Centred in integers, where wrapping around cancels and nothing is lost to rounding.
        draws, sums, squares, _, _ = self.tally
        whole, remainder = np.divmod(sums, np.maximum(draws, 1))
        centred = squares - whole * (sums + remainder)
        variances = centred / self._draws - np.square(remainder / self._draws)
        return np.sqrt(np.maximum(variances, 0))

    def expected(self, cells: Cells) -> Floats:
        return self._means[self.observation.pools[cells]]

    def std(self, cells: Cells) -> Floats:
        return self._deviations[self.observation.pools[cells]]

    def z(self, cells: Cells) -> Floats:
        # Equal draws get the variance that a single different one would have caused.
        scales = np.where(self._deviations > 0, self._deviations, np.sqrt(1 / self._draws))
        excess: Floats = self.observation.counts[cells] - self.expected(cells)
        return excess / scales[self.observation.pools[cells]]

    def draws(self, cells: Cells) -> Floats:
        return self._draws[self.observation.pools[cells]]

    def reached(self, cells: Cells, alternative: Alternative) -> NDArray[np.uint64]:
        """The draws that are at least as extreme; if two-sided, in the smaller tail."""
        tails = {"greater": self.tally.at_least, "less": self.tally.at_most}
        sides = list(tails) if alternative == "two-sided" else [alternative]
        return reduce(np.minimum, (tails[side][cells] for side in sides))

    def pvalue(self, cells: Cells, alternative: Alternative) -> Floats:
        return pvalue_of(self.reached(cells, alternative), self.draws(cells), alternative)

    def leaders(self, n_pairs: int | None = None) -> Leaders:
        """The z* order as far as it takes to hold `n_pairs` co-occurring pairs, or all of it."""
        tails = self._draws[self.observation.pools]
        np.maximum(np.divide(self.tally.at_least, tails, out=tails), TAIL_FLOOR, out=tails)
        cells = self._contenders(tails, n_pairs)
        tails, z = tails[cells], self.z(cells)
        order = np.lexsort((-z, tails))
        cells, tails, z = cells[order], tails[order], z[order]

        opens_group = np.ones(len(cells), bool)
        opens_group[1:] = (tails[1:] != tails[:-1]) | (z[1:] != z[:-1])
        before = np.concatenate([[0], np.cumsum(self.observation.pairs[cells])])
        return Leaders(cells, np.cumsum(opens_group) - 1, before[np.append(opens_group, True)])

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """The place of each cell with a pair in the whole z* order."""
        return self.leaders().by_cell(len(self.observation.counts))

    def _contenders(self, tails: Floats, n_pairs: int | None) -> Cells:
        """The cells with a pair, up to the `n_pairs`-th that co-occurs and its ties."""
        is_occupied = self.observation.pairs > 0
        cooccurs = is_occupied & (self.observation.counts > 0)
        if n_pairs is None or not 0 < n_pairs < np.count_nonzero(cooccurs):
            return np.flatnonzero(is_occupied)
        last_tail = _kth_least(tails[cooccurs], n_pairs)
        ahead = np.flatnonzero(is_occupied & (tails < last_tail))
        level = np.flatnonzero(is_occupied & (tails == last_tail))
        negated_z = -self.z(level)
        last = _kth_least(negated_z[cooccurs[level]], n_pairs - np.count_nonzero(cooccurs[ahead]))
        return np.concatenate([ahead, level[negated_z <= last]])


def pvalue_of(reached: NDArray[np.uint64] | int, draws: Floats, alternative: Alternative) -> Floats:
    tails = 2 if alternative == "two-sided" else 1
    pvalues: Floats = np.minimum(tails * (reached + 1.0) / (draws + 1), 1)
    return pvalues


def _kth_least(scratch: Floats, k: int | np.intp) -> float:
    scratch.partition(k - 1)
    return float(scratch[k - 1])
