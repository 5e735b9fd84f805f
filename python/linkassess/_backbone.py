"""Which cells are significant, in the family of all pairs, and the samples that it takes to know.

A pair that no draw has reached has the least p that its draws can show. If that is not small
enough, more samples might still make it significant: it is *undecided*.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._arrays import Floats
from linkassess._errors import InputError, InputTypeError, check_choice, check_count
from linkassess._labels import Nodes
from linkassess._log import logger
from linkassess._null import ALTERNATIVES, Alternative, Cells, PooledNull, Tally, pvalue_of
from linkassess._pairs import check_rows
from linkassess._resources import Effort
from linkassess._schedule import MAX_RESAMPLES, Schedule, going_on
from linkassess._tables import pair_table, pairs_in

Correction: TypeAlias = Literal["none", "bonferroni", "holm", "fdr_bh", "fdr_by"]
CORRECTIONS = get_args(Correction)
# The samples that a pair would need are sought in this many steps for each doubling.
STEPS_A_DOUBLING = 2


@dataclass(frozen=True)
class Criteria:
    alpha: float = 0.05
    correction: Correction = "fdr_bh"
    alternative: Alternative = "greater"
    max_resamples: int = 10_000

    def __post_init__(self) -> None:
        if isinstance(self.alpha, bool) or not isinstance(self.alpha, int | float | np.floating):
            raise InputTypeError(f"alpha must be a number, not {self.alpha!r}")
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, not {self.alpha}")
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
    """What the draws of `samples` samples say."""

    def __init__(self, null: PooledNull, samples: int, criteria: Criteria) -> None:
        self.null, self.samples, self.criteria = null, samples, criteria
        cells = np.flatnonzero(null.observation.pairs)
        pvalues = null.pvalue(cells, criteria.alternative)
        is_unreached = null.reached(cells, criteria.alternative) == 0
        # No correction lowers a p-value, so no other cell matters.
        matters = is_unreached | (pvalues <= criteria.alpha)
        self._cells, self._is_unreached = cells[matters], is_unreached[matters]
        self._pvalues, self._pairs = pvalues[matters], null.observation.pairs[self._cells]

        self._adjusted = self._adjusted_at(samples)
        self._is_kept = self._adjusted <= criteria.alpha
        self._is_undecided = self._is_unreached & ~self._is_kept
        self.n_kept = int(self._pairs[self._is_kept].sum())
        self.n_undecided = int(self._pairs[self._is_undecided].sum())

    def backbone(self, effort: Effort) -> tuple[Nodes, pd.DataFrame]:
        """The significant pairs, as numbers and as a table."""
        if self.n_undecided:
            logger.warning(
                f"{self.samples:,} samples leave {self.n_undecided:,} pairs undecided, and out of "
                "the backbone; undecided lists them with the samples that they would need"
            )
        pairs, cells, table = self._listed(self._is_kept, effort)
        pvalues = self._adjusted[self._cells.searchsorted(cells)]
        table.insert(list(table).index("rank"), "adjusted", pvalues)
        return pairs, table

    def undecided_table(self, effort: Effort) -> pd.DataFrame:
        _, cells, table = self._listed(self._is_undecided, effort)
        places = self._cells[self._is_undecided].searchsorted(cells)
        return table.assign(samples_needed=self._samples_needed()[places])

    def could_decide(self, samples: int) -> NDArray[np.bool_]:
        """For each undecided cell, whether `samples` would, if still no draw reached any."""
        pvalues: Floats = self._adjusted_at(samples)[self._is_undecided]
        return pvalues <= self.criteria.alpha

    def _samples_needed(self) -> NDArray[np.int64]:
        """For each undecided cell."""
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
        """The pairs of some cells that matter, in the z* order of all these samples."""
        null, alternative = self.null, self.criteria.alternative
        cells, n_pairs = self._cells[wanted], int(self._pairs[wanted].sum())
        check_rows(n_pairs, "lower alpha, or choose a stricter correction")
        places = np.unique(null.ranks[cells], return_inverse=True)[1] if n_pairs else cells
        pairs, cells = pairs_in(null.observation, cells, places, n_pairs, effort)

        table = pair_table(null, pairs, cells, alternative)
        is_above = null.reached(cells, alternative) == null.reached(cells, "greater")
        table["sign"] = np.where(is_above & (alternative != "less"), 1, -1)
        table.attrs = {"samples": self.samples, "undecided": self.n_undecided}
        return pairs, cells, table

    def _adjusted_at(self, samples: int) -> Floats:
        unreached, pvalues = self._cells[self._is_unreached], self._pvalues.copy()
        draws = self.null.draws(unreached) * (samples / self.samples)
        pvalues[self._is_unreached] = pvalue_of(0, draws, self.criteria.alternative)
        family = self.null.observation.space.n_pairs
        return adjusted(pvalues, self._pairs, family, self.criteria.correction)


def decide(
    null: PooledNull, schedule: Schedule, samples: int, criteria: Criteria, effort: Effort
) -> Verdict:
    """Double the samples, on a copy of the tally, while their limit could decide a pair."""
    verdict, limit = Verdict(null, samples, criteria), criteria.max_resamples
    schedule, start = going_on(schedule, samples)
    while verdict.samples < limit and verdict.could_decide(limit).any():
        more = min(verdict.samples, limit - verdict.samples)
        with effort.bar("Sampling for undecided pairs", "graphs", more) as resources:
            tally = Tally(*null.observation.core.tally(schedule, start, start + more, resources))
        tally.absorb(verdict.null.tally)
        verdict = Verdict(replace(null, tally=tally), verdict.samples + more, criteria)
        start += math.ceil(more / schedule.batch) * schedule.batch
    return verdict
