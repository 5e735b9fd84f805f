"""When an assessment takes its samples."""

import math
from dataclasses import dataclass, replace

from linkassess._chains.pilot import LONG_PILOT_ROUNDS, SHORT_PILOT_ROUNDS, Method, Pilot
from linkassess._links.observed import Observation
from linkassess._resources import Effort

MAX_RESAMPLES = 100_000_000
# A run this short starts with a short pilot, which would otherwise take more rounds than it does.
SHORT_RUN_SAMPLES = 200
# Each divides the sample counts at which the stopping rule compares halves.
BATCH_LENGTHS = (25, 50, 100, 250)
# A batch spends at least this many rounds on samples for each round of burn-in, if it can.
SAMPLING_PER_BURN_IN = 4
LEAST_BATCHES = 4


@dataclass(frozen=True)
class Schedule:
    """Everything but the graph that decides the samples."""

    method: Method
    key: int
    burn_in: int
    thinning: int
    batch: int


def measure_schedule(
    observation: Observation, method: Method, key: int, samples: int | None, effort: Effort
) -> Schedule:
    """The schedule for a run of `samples` samples, or for one that the stopping rule ends."""
    is_short = samples is not None and samples < SHORT_RUN_SAMPLES
    pilot = Pilot(observation.space.core.graph(), method, ["left"], effort)
    burn_in, thinning, _ = pilot.pace(SHORT_PILOT_ROUNDS if is_short else LONG_PILOT_ROUNDS)
    batch = _batch_length(burn_in / thinning, samples) if thinning else BATCH_LENGTHS[-1]
    return Schedule(method, key, burn_in, thinning, batch)


def going_on(schedule: Schedule, samples: int) -> tuple[Schedule, int]:
    """A schedule for a long run after `samples`, and the first sample of its first unused batch."""
    batch = _batch_length(schedule.burn_in / max(schedule.thinning, 1), None)
    return replace(schedule, batch=batch), math.ceil(samples / schedule.batch) * batch


def _batch_length(burn_in_samples: float, samples: int | None) -> int:
    """Long enough to be worth its burn-in, yet with batches enough to share among cores."""
    long_enough = (n for n in BATCH_LENGTHS if n >= SAMPLING_PER_BURN_IN * burn_in_samples)
    batch = next(long_enough, BATCH_LENGTHS[-1])
    if samples is None:
        return batch
    return min(batch, math.ceil(max(samples / LEAST_BATCHES, burn_in_samples)))
