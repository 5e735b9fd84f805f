"""From tallies to statistics: p, z and the z* order, cell by cell."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from linkassess import _core
from linkassess._arrays import Counts, Floats, order_by
from linkassess._links.observed import Cells, Observation
from linkassess._links.tally import Draws, Tally

Alternative: TypeAlias = Literal["greater", "less", "two-sided"]
ALTERNATIVES = ("greater", "less", "two-sided")

# Below this share of the draws, the order goes by z alone. It is the resolution of 10,000 plain
# samples, and it is fixed so that pools with different numbers of draws stay comparable.
TAIL_FLOOR = 1e-4

# The whole order is sorted in tiers of about so many cells, whose bounds come from a sample.
CELLS_A_TIER, MOST_TIERS = 2**22, 255
SAMPLED_A_TIER = 256


class Leaders(NamedTuple):
    """A run of cells in the z* order. Tied cells form a group and follow one another."""

    cells: Cells
    groups: NDArray[np.intp]
    # The number of pairs before each group, then in all groups.
    pairs_before: Counts

    def ranks(self) -> Counts:
        return self.pairs_before[self.groups] + 1


@dataclass(frozen=True)
class PooledNull:
    observation: Observation
    tally: Tally

    def draws(self, cells: Cells) -> Floats:
        return self.tally.draws[cells.pools].astype(float)

    def expected(self, cells: Cells) -> Floats:
        return self.tally.sums[cells.pools] / self.draws(cells)

    def moments(self, cells: Cells) -> tuple[Floats, Floats, Floats]:
        """The expected count, its standard deviation, and z."""
        draws, sums = self.tally.draws[cells.pools], self.tally.sums[cells.pools]
        # Centred in integers, where wrapping around cancels and nothing is lost to rounding.
        whole, remainder = np.divmod(sums, draws)
        centred = self.tally.squares[cells.pools] - whole * (sums + remainder)
        means = sums / draws
        deviations = np.sqrt(np.maximum(centred / draws - np.square(remainder / draws), 0))
        # Equal draws get the variance that a single different one would have caused.
        scales = np.where(deviations > 0, deviations, np.sqrt(1 / draws))
        return means, deviations, (cells.counts - means) / scales

    def z(self, cells: Cells) -> Floats:
        return self.moments(cells)[2]

    def reached(self, cells: Cells, alternative: Alternative) -> Draws:
        """The draws that are at least as extreme; if two-sided, in the smaller tail."""
        tails = {"greater": self.tally.at_least, "less": self.tally.at_most}
        sides = list(tails) if alternative == "two-sided" else [alternative]
        return reduce(np.minimum, (tails[side][cells.numbers] for side in sides))

    def pvalue(self, cells: Cells, alternative: Alternative) -> Floats:
        return pvalue_of(self.reached(cells, alternative), self.draws(cells), alternative)

    def by_cell(self, statistic: Callable[[Cells], Any], dtype: DTypeLike = float) -> NDArray[Any]:
        """A statistic of each cell with a pair, and 0 for the others."""
        values = np.zeros(self.observation.n_cells, dtype)
        for cells in self.observation.spans():
            values[cells.numbers] = statistic(cells)
        return values

    def leaders(self, n_pairs: int) -> Leaders:
        """The z* order, at least as far as it takes to hold `n_pairs` co-occurring pairs."""
        parts, held, last_tail = [], 0, 1.0
        for span in self.observation.spans():
            parts.append(span.where(self._tails(span) <= last_tail))
            held += len(parts[-1].numbers)
            if held > 2 * n_pairs:
                contenders, last_tail = self._contenders(Cells.joined(parts), n_pairs)
                parts, held = [contenders], 0
        return self._sorted(Cells.joined(parts))

    @cached_property
    def ranks(self) -> NDArray[np.integer[Any]]:
        """The place of each cell with a pair in the whole z* order."""
        observation = self.observation
        n_tiers = min(observation.n_cells // CELLS_A_TIER + 1, MOST_TIERS)
        tiers = self._tiers(n_tiers) if n_tiers > 1 else np.zeros(observation.n_cells, np.uint8)
        ranks = np.zeros(observation.n_cells, np.min_scalar_type(observation.space.n_pairs))
        ahead = 0
        for tier in range(n_tiers):
            spans = (span.where(tiers[span.numbers] == tier) for span in observation.spans())
            run = self._sorted(Cells.joined(spans))
            ranks[run.cells.numbers] = ahead + run.ranks()
            ahead += run.pairs_before[-1]
        return ranks

    @cached_property
    def ranking(self) -> _core.Ranking:
        return self.observation.core.ranking(np.negative(self.ranks, dtype=float))

    def forget_order(self) -> None:
        """Free its memory."""
        for cached in ("ranks", "ranking"):
            vars(self).pop(cached, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return PooledNull, (self.observation, self.tally)

    def _tails(self, cells: Cells) -> Floats:
        return np.maximum(self.reached(cells, "greater") / self.draws(cells), TAIL_FLOOR)

    def _tiers(self, n_tiers: int) -> NDArray[np.uint8]:
        def keys(cells: Cells) -> NDArray[np.complex128]:
            # NumPy orders complex numbers by their real part, then by the other.
            return self._tails(cells) - 1j * self.z(cells)

        some = slice(None, None, max(self.observation.n_cells // (n_tiers * SAMPLED_A_TIER), 1))
        spans = self.observation.spans()
        sample = np.sort(np.concatenate([keys(span.picked(some)) for span in spans]))
        bounds = sample[np.arange(1, n_tiers) * len(sample) // n_tiers]
        return self.by_cell(lambda cells: bounds.searchsorted(keys(cells)), np.uint8)

    def _sorted(self, cells: Cells) -> Leaders:
        tails, z = self._tails(cells), self.z(cells)
        order = order_by(tails, -z)
        cells, tails, z = cells.picked(order), tails[order], z[order]
        opens_group = np.ones(len(order), bool)
        opens_group[1:] = (tails[1:] != tails[:-1]) | (z[1:] != z[:-1])
        before = np.concatenate([[0], np.cumsum(cells.pairs)])
        return Leaders(cells, np.cumsum(opens_group) - 1, before[np.append(opens_group, True)])

    def _contenders(self, cells: Cells, n_pairs: int) -> tuple[Cells, float]:
        """The cells up to the `n_pairs`-th that co-occurs and its ties, and the tail of that."""
        tails, cooccurs = self._tails(cells), cells.counts > 0
        if np.count_nonzero(cooccurs) < n_pairs:
            return cells, 1.0
        last_tail = _kth_least(tails[cooccurs], n_pairs)
        ahead, level = np.flatnonzero(tails < last_tail), np.flatnonzero(tails == last_tail)
        negated_z = -self.z(cells.picked(level))
        last = _kth_least(negated_z[cooccurs[level]], n_pairs - np.count_nonzero(cooccurs[ahead]))
        return cells.picked(np.concatenate([ahead, level[negated_z <= last]])), last_tail


def pvalue_of(reached: Draws | Floats | int, draws: Floats, alternative: Alternative) -> Floats:
    tails = 2 if alternative == "two-sided" else 1
    pvalues: Floats = np.minimum(tails * (reached + 1.0) / (draws + 1), 1)
    return pvalues


def _kth_least(scratch: Floats, k: int | np.intp) -> float:
    scratch.partition(k - 1)
    return float(scratch[k - 1])
