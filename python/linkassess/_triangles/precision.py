"""Hoeffding's bound: how many wedges give what error."""

from __future__ import annotations

import math
from dataclasses import dataclass

from linkassess._errors import InputError, TooLargeError, check_count, check_real
from linkassess._resources import RandomSource, key_from, seed_from

MAX_WEDGES = 10**12


@dataclass(frozen=True)
class Precision:
    """What a sampled call was asked for: an `error` or else `n_wedges`."""

    error: float | None
    n_wedges: int | None
    confidence: float
    seed: int

    @staticmethod
    def of(
        error: float | None, n_wedges: int | None, confidence: float, rng: RandomSource
    ) -> Precision | None:
        """None asks for exact counts."""
        confidence = check_real("confidence", confidence, above=0, below=1)
        if error is None and n_wedges is None:
            return None
        if error is None:
            n_wedges = check_count("n_wedges", n_wedges, least=1, most=MAX_WEDGES)
        elif n_wedges is None:
            error = check_real("error", error, above=0, below=1)
        else:
            raise InputError("give error or n_wedges, not both")
        precision = Precision(error, n_wedges, confidence, seed_from(rng))
        if error is not None and error < precision.margin(MAX_WEDGES):
            raise TooLargeError(
                f"error={error:g} takes more than the limit of {MAX_WEDGES:,} wedges; "
                "leave it out for exact counts"
            )
        return precision

    def draws(self, estimates: int = 1) -> int:
        """For each of some `estimates`, whose intervals must all hold together."""
        if self.error is None:
            assert self.n_wedges is not None
            return self.n_wedges
        return math.ceil(self._spread(estimates) / self.error**2)

    def margin(self, draws: int, estimates: int = 1) -> float:
        """How far the mean of so many draws from [0, 1] may be off."""
        return math.sqrt(self._spread(estimates) / draws)

    def key(self, purpose: int = 0) -> int:
        return (key_from(self.seed) + purpose) % 2**64

    def _spread(self, estimates: int) -> float:
        return math.log(2 * max(estimates, 1) / (1 - self.confidence)) / 2
