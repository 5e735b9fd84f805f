"""How far an assessment has come, and what it does next."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from linkassess._links import stopping
from linkassess._links.null import PooledNull
from linkassess._links.observed import Observation
from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally

StopReason: TypeAlias = Literal["n_resamples", "settled", "limit"]

# Where a run that the stopping rule ends takes stock.
MILESTONES = (stopping.COMPARED_AT[0] // 2, *stopping.COMPARED_AT, stopping.MOST_SAMPLES)


@dataclass
class Run:
    n_resamples: int | None
    seed: int
    schedule: Schedule
    tally: Tally
    # The samples since the last milestone, if they are to be compared with those before it.
    second_half: Tally | None = None
    drawn: int = 0
    agreement: float | None = None
    stopped: StopReason | None = None

    def goal(self) -> int:
        """The samples in all at which it will next take stock."""
        return self.n_resamples or next(mark for mark in MILESTONES if mark > self.drawn)

    def open_tally(self, observation: Observation) -> Tally:
        """The one that the next samples go to."""
        if (
            self.second_half is None
            and not self.n_resamples
            and self.goal() in stopping.COMPARED_AT
        ):
            self.second_half = Tally.empty(observation.core)
        return self.second_half or self.tally

    def advance(self, drawn: int, observation: Observation) -> None:
        """Go on to `drawn` samples, which are in the open tally and not past the goal."""
        has_arrived, self.drawn = drawn == self.goal(), drawn
        if has_arrived and self.second_half:
            halves = (PooledNull(observation, half) for half in (self.tally, self.second_half))
            self.agreement = stopping.agreement(*halves)
            self.tally.absorb(self.second_half)
            self.second_half = None
            if self.agreement >= stopping.SETTLED_AGREEMENT:
                self.stopped = "settled"
        elif drawn == (self.n_resamples or stopping.MOST_SAMPLES):
            self.stopped = "n_resamples" if self.n_resamples else "limit"
