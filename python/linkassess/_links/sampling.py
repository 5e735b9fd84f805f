"""Draws the samples of an assessment into a tally, here or on a cluster."""

from typing import Protocol

from linkassess import _core
from linkassess._links.observed import Observation
from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally
from linkassess._resources import Effort, OnProgress


class Sampler(Protocol):
    def batches_at_once(self) -> int: ...

    def add(self, samples: range, tally: Tally, on_progress: OnProgress) -> None:
        """`samples` must begin a batch. A failure spoils the tally."""


class LocalSampler:
    def __init__(self, observed: _core.Observed, schedule: Schedule, effort: Effort) -> None:
        self.observed, self._effort = observed, effort
        self._core = _core.Sampler(observed, schedule, effort.resources())

    def batches_at_once(self) -> int:
        return self._core.lanes(self._effort.resources())

    def add(self, samples: range, tally: Tally, on_progress: OnProgress) -> None:
        tally.make_room(len(samples) * self._core.most_draws())
        self._core.add(samples.start, samples.stop, tally, self._effort.resources(on_progress))


def sampler_for(observation: Observation, schedule: Schedule, effort: Effort) -> Sampler:
    # A result may outlive its cluster, and the samples are the same anywhere.
    if effort.client is None or effort.client.status != "running":
        return LocalSampler(observation.core, schedule, effort)
    from linkassess.distributed._chains import ClusterSampler

    return ClusterSampler(observation, schedule, effort)


def tally_of(observation: Observation, schedule: Schedule, samples: int, effort: Effort) -> Tally:
    tally = Tally.empty(observation.core)
    with effort.meter("Sampling", "graphs", samples) as on_progress:
        sampler_for(observation, schedule, effort).add(range(samples), tally, on_progress)
    return tally
