"""Draws the samples of an assessment into a tally, here or on a cluster."""

from functools import partial
from itertools import pairwise
from typing import Protocol

import numpy as np

from linkassess import _core
from linkassess._links.observed import Observation
from linkassess._links.pairs import Numbered, ordered
from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally
from linkassess._resources import Effort, OnProgress, unwatched
from linkassess._tasks import Tasks, task_effort

# Each task sends a whole tally, but a few for each thread even out slow and lost workers.
TASKS_A_THREAD = 4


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


class ClusterSampler:
    """Batches as tasks. Workers get the numbered graph, and no labels."""

    def __init__(self, observation: Observation, schedule: Schedule, effort: Effort) -> None:
        graph = observation.space.numbered()
        self._tasks = Tasks(partial(_replica, graph, schedule, task_effort(effort)), effort)
        self._batch = schedule.batch

    def batches_at_once(self) -> int:
        return self._tasks.at_once()

    def add(self, samples: range, tally: Tally, on_progress: OnProgress) -> None:
        starts = samples[:: self._batch]
        n_tasks = min(len(starts), TASKS_A_THREAD * self.batches_at_once())
        cuts = [starts[at] for at in np.arange(n_tasks) * len(starts) // n_tasks]
        shares = (range(*ends) for ends in pairwise([*cuts, samples.stop]))
        for share, part in self._tasks.run(_tally_of, shares):
            tally.absorb(part)
            on_progress(len(share))


def _replica(graph: Numbered, schedule: Schedule, effort: Effort) -> LocalSampler:
    return LocalSampler(
        _core.Observed(ordered(graph, effort), effort.resources()), schedule, effort
    )


def _tally_of(sampler: LocalSampler, samples: range) -> Tally:
    tally = Tally.empty(sampler.observed)
    sampler.add(samples, tally, unwatched)
    return tally


def sampler_for(observation: Observation, schedule: Schedule, effort: Effort) -> Sampler:
    # A result may outlive its cluster, and the samples are the same anywhere.
    if effort.client is None or effort.client.status != "running":
        return LocalSampler(observation.core, schedule, effort)
    return ClusterSampler(observation, schedule, effort)


def tally_of(observation: Observation, schedule: Schedule, samples: int, effort: Effort) -> Tally:
    tally = Tally.empty(observation.core)
    with effort.meter("Sampling", "graphs", samples) as on_progress:
        sampler_for(observation, schedule, effort).add(range(samples), tally, on_progress)
    return tally
