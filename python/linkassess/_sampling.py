"""Draws the samples of an assessment into a tally, here or on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from linkassess import _core
from linkassess._observed import Observation
from linkassess._resources import Effort, OnProgress
from linkassess._schedule import Schedule
from linkassess._tally import Tally


class Sampler(Protocol):
    def batches_at_once(self) -> int: ...

    def add(self, samples: range, tally: Tally, on_progress: OnProgress) -> None:
        """`samples` must begin a batch. A failure spoils the tally."""


class LocalSampler:
    def __init__(self, observed: _core.Observed, schedule: Schedule, effort: Effort) -> None:
        self._core, self._effort = _core.Sampler(observed, schedule, effort.resources()), effort

    def batches_at_once(self) -> int:
        return self._core.lanes(self._effort.resources())

    def add(self, samples: range, tally: Tally, on_progress: OnProgress) -> None:
        tally.make_room(len(samples) * self._core.most_draws())
        self._core.add(samples.start, samples.stop, tally, self._effort.resources(on_progress))


@contextmanager
def sampler_for(observation: Observation, schedule: Schedule, effort: Effort) -> Iterator[Sampler]:
    # A result may outlive its cluster, and the samples are the same anywhere.
    if effort.client is None or effort.client.status != "running":
        yield LocalSampler(observation.core, schedule, effort)
    else:
        from linkassess.distributed._chains import cluster_sampler

        with cluster_sampler(observation, schedule, effort) as sampler:
            yield sampler


def tally_of(observation: Observation, schedule: Schedule, samples: int, effort: Effort) -> Tally:
    tally = Tally.empty(observation.core)
    with (
        sampler_for(observation, schedule, effort) as sampler,
        effort.meter("Sampling", "graphs", samples) as on_progress,
    ):
        sampler.add(range(samples), tally, on_progress)
    return tally
