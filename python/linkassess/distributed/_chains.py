"""The batches of an assessment as tasks. Workers get the numbered graph, and no labels."""

from functools import partial
from itertools import pairwise

import numpy as np

from linkassess import _core
from linkassess._links.observed import Observation
from linkassess._links.pairs import Numbered, ordered
from linkassess._links.sampling import LocalSampler
from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally
from linkassess._resources import Effort, OnProgress, unwatched
from linkassess.distributed._tasks import Tasks, task_effort

# Each task sends a whole tally, but a few for each thread even out slow and lost workers.
TASKS_A_THREAD = 4


class ClusterSampler:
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
