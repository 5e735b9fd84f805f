"""Which cells are significant, in the family of all pairs, and the samples that it takes to know.

A pair that no draw has reached has the least p that its draws can show. If that is not small
enough, more samples might still make it significant: it is *undecided*.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._arrays import Counts, Floats
from linkassess._errors import check_choice, check_count, check_real
from linkassess._labels import Nodes
from linkassess._links.null import ALTERNATIVES, Alternative, PooledNull, pvalue_of
from linkassess._links.observed import Cells
from linkassess._links.sampling import sampler_for
from linkassess._links.schedule import MAX_RESAMPLES, Schedule, going_on
from linkassess._links.tables import pair_table, pairs_in
from linkassess._log import logger
from linkassess._memory import check_rows
from linkassess._resources import Effort

Correction: TypeAlias = Literal["none", "bonferroni", "holm", "fdr_bh", "fdr_by"]
CORRECTIONS = get_args(Correction)
# The samples that a pair would need are sought in this many steps for each doubling.
STEPS_A_DOUBLING = 2
# Further samples may reach a pair more or less often, by so many standard deviations. A backbone
# has settled if that changes its size by no more than this share.
PLAUSIBLE_DEVIATIONS, SETTLED_SHARE = 2, 0.05


@dataclass(frozen=True)
class Criteria:
    alpha: float = 0.05
    correction: Correction = "fdr_bh"
    alternative: Alternative = "greater"
    max_resamples: int = 10_000

    def __post_init__(self) -> None:
        check_real("alpha", self.alpha, above=0, below=1)
        check_choice("correction", self.correction, CORRECTIONS)
        check_choice("alternative", self.alternative, ALTERNATIVES)
        check_count("max_resamples", self.max_resamples, least=1, most=MAX_RESAMPLES)


def adjusted(
    pvalues: Floats, pairs: NDArray[np.int64], family: int, correction: Correction
) -> Floats:
    """Adjust the least p-values of a family. Each stands for some `pairs` that have it.

    The rest of the family has larger ones, so results up to the least of those are exact.
    """
    if correction in ("none", "bonferroni"):
        return np.minimum(pvalues * (family if correction == "bonferroni" else 1), 1)
    order = np.argsort(pvalues)
    rising, up_to = pvalues[order], np.cumsum(pairs[order])
    if correction == "holm":
        rising = np.maximum.accumulate(rising * (family - up_to + pairs[order]))
    else:
        dependence = _harmonic(family) if correction == "fdr_by" else 1
        rising = np.minimum.accumulate((rising * (family * dependence) / up_to)[::-1])[::-1]
    results = np.empty_like(rising)
    results[order] = np.minimum(rising, 1)
    return results


def _harmonic(n: int) -> float:
    from scipy.special import digamma

    return float(digamma(n + 1.0) + np.euler_gamma)


class Verdict:
    """What the draws of `samples` samples say.

    Cells fare alike if they have one *level*: their p-value or, if no draw has reached them, minus
    their draws. There are far fewer levels than cells.
    """

    def __init__(self, null: PooledNull, samples: int, criteria: Criteria) -> None:
        self.null, self.samples, self.criteria = null, samples, criteria
        self._levels, self._pairs = self._pairs_by(self._levels_of)
        self._is_unreached, self._has_warned = self._levels < 0, False

        self._adjusted = self._adjusted_at(samples)
        self._is_kept = self._adjusted <= criteria.alpha
        self._is_undecided = self._is_unreached & ~self._is_kept
        self.n_kept = int(self._pairs[self._is_kept].sum())
        self.n_undecided = int(self._pairs[self._is_undecided].sum())

    def backbone(self, effort: Effort) -> tuple[Nodes, pd.DataFrame]:
        """The significant pairs, as numbers and as a table."""
        if self.n_undecided and not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"{self.samples:,} samples leave {self.n_undecided:,} pairs undecided, and out of "
                "the backbone; undecided lists them with the samples that they would need"
            )
        pairs, cells, table = self._listed(self._is_kept, effort)
        pvalues = self._adjusted[self._levels.searchsorted(self._levels_of(cells))]
        table.insert(list(table).index("rank"), "adjusted", pvalues)
        return pairs, table

    def undecided_table(self, effort: Effort) -> pd.DataFrame:
        _, cells, table = self._listed(self._is_undecided, effort)
        places = self._levels[self._is_undecided].searchsorted(self._levels_of(cells))
        return table.assign(samples_needed=self._samples_needed()[places])

    def could_decide(self, samples: int) -> NDArray[np.bool_]:
        """For each undecided level, whether `samples` would, if still no draw reached any."""
        pvalues: Floats = self._adjusted_at(samples)[self._is_undecided]
        return pvalues <= self.criteria.alpha

    def could_change(self, samples: int) -> bool:
        """Whether `samples` in all could well give a backbone of another size."""
        growth, alternative = samples / self.samples, self.criteria.alternative

        def kept_with(deviations: float) -> int:
            def pvalues(cells: Cells) -> Floats:
                reached = self.null.reached(cells, alternative).astype(float)
                further = np.maximum(reached + deviations * np.sqrt(reached), 0) * (growth - 1)
                return pvalue_of(reached + further, self.null.draws(cells) * growth, alternative)

            levels, pairs = self._pairs_by(pvalues)
            return int(pairs[self._corrected(levels, pairs) <= self.criteria.alpha].sum())

        least = min(kept_with(PLAUSIBLE_DEVIATIONS), self.n_kept)
        return kept_with(-PLAUSIBLE_DEVIATIONS) > (1 + SETTLED_SHARE) * least

    def _pairs_by(self, levels_of: Callable[[Cells], Floats]) -> tuple[Floats, Counts]:
        parts = []
        for cells in self.null.observation.spans():
            levels = levels_of(cells)
            # No correction lowers a p-value, so no other cell matters.
            matters = np.flatnonzero(levels <= self.criteria.alpha)
            parts.append(_summed(levels[matters], cells.pairs[matters]))
        return _summed(*map(np.concatenate, zip(*parts, strict=True)))

    def _samples_needed(self) -> NDArray[np.int64]:
        """For each undecided level."""
        needed, step = np.zeros(self._is_undecided.sum(), np.int64), 0
        while not needed.all():
            step += 1
            samples = math.ceil(self.samples * 2 ** (step / STEPS_A_DOUBLING))
            is_hopeless = samples > 2**62
            needed[(needed == 0) & (is_hopeless | self.could_decide(samples))] = samples
        return needed

    def _listed(
        self, wanted: NDArray[np.bool_], effort: Effort
    ) -> tuple[Nodes, Cells, pd.DataFrame]:
        """The pairs of some levels, in the z* order of all these samples."""
        null, alternative = self.null, self.criteria.alternative
        levels, n_pairs = self._levels[wanted], int(self._pairs[wanted].sum())
        check_rows(n_pairs, "lower alpha, or choose a stricter correction")
        numbers = places = np.zeros(0, np.int64)
        if n_pairs:
            spans = null.observation.spans()
            numbers = np.concatenate([self._among(span, levels) for span in spans])
            places = np.unique(null.ranks[numbers], return_inverse=True)[1]
        pairs, cells = pairs_in(null.observation, numbers, places, n_pairs, effort)

        table = pair_table(null, pairs, cells, alternative)
        is_above = null.reached(cells, alternative) == null.reached(cells, "greater")
        table["sign"] = np.where(is_above & (alternative != "less"), 1, -1)
        table.attrs = {"samples": self.samples, "undecided": self.n_undecided}
        return pairs, cells, table

    def _levels_of(self, cells: Cells) -> Floats:
        reached, draws = self.null.reached(cells, self.criteria.alternative), self.null.draws(cells)
        return np.where(reached > 0, pvalue_of(reached, draws, self.criteria.alternative), -draws)

    def _among(self, cells: Cells, wanted: Floats) -> Counts:
        """The numbers of the cells at some sorted levels."""
        levels = self._levels_of(cells)
        near = np.flatnonzero(levels <= wanted[-1])
        numbers: Counts = cells.numbers[
            near[wanted[wanted.searchsorted(levels[near])] == levels[near]]
        ]
        return numbers

    def _adjusted_at(self, samples: int) -> Floats:
        pvalues = self._levels.copy()
        draws = -pvalues[self._is_unreached] * (samples / self.samples)
        pvalues[self._is_unreached] = pvalue_of(0, draws, self.criteria.alternative)
        return self._corrected(pvalues, self._pairs)

    def _corrected(self, pvalues: Floats, pairs: Counts) -> Floats:
        family = self.null.observation.space.n_pairs
        return adjusted(pvalues, pairs, family, self.criteria.correction)


def _summed(levels: Floats, pairs: Counts) -> tuple[Floats, Counts]:
    """The distinct levels, rising, and the pairs at each."""
    order = levels.argsort()
    firsts = np.flatnonzero(np.diff(levels[order], prepend=-np.inf))
    return levels[order[firsts]], np.add.reduceat(pairs[order], firsts)


def decide(
    null: PooledNull, schedule: Schedule, samples: int, criteria: Criteria, effort: Effort
) -> Verdict:
    """Double the samples, on a copy of the tally, while their limit could change the verdict."""
    verdict, limit = Verdict(null, samples, criteria), criteria.max_resamples

    def wants_more() -> bool:
        return verdict.samples < limit and (
            bool(verdict.could_decide(limit).any()) or verdict.could_change(limit)
        )

    if is_open := wants_more():
        schedule, start = going_on(schedule, samples)
        null.forget_order()
        tally = deepcopy(null.tally)
        sampler = sampler_for(null.observation, schedule, effort)
        while is_open:
            more = min(verdict.samples, limit - verdict.samples)
            with effort.meter("Sampling for the backbone", "graphs", more) as on_progress:
                sampler.add(range(start, start + more), tally, on_progress)
            verdict = Verdict(replace(null, tally=tally), verdict.samples + more, criteria)
            start += math.ceil(more / schedule.batch) * schedule.batch
            is_open = wants_more()
    return verdict
