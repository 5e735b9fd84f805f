"""A model's graph as a folder of Parquet files. No edge is in two units, so none in two parts."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linkassess import _core
from linkassess._errors import FileError, check_count, check_type, opening
from linkassess._files import Destination, as_path
from linkassess._formats.parquet import write_part
from linkassess._graph.base import BYTES_TO_SORT, check_nodes
from linkassess._memory import afforded
from linkassess._models.base import Model
from linkassess._models.plan import Plan
from linkassess._resources import Effort, RandomSource, seed_from
from linkassess._tasks import Tasks, task_effort
from linkassess.distributed._workspace import task_output, workspace

if TYPE_CHECKING:
    from distributed import Client

EDGES_A_PART = 2**22
MAX_EDGES = 10**12
DISK_BYTES_AN_EDGE = 6


@dataclass(frozen=True)
class Parts:
    """The folder that `generate` has written. `seed`, passed as `rng`, repeats it."""

    path: Path
    n_parts: int
    n_edges: int
    seed: int

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def generate(
    model: Model[Any],
    path: Destination,
    *,
    client: Client | None = None,
    rng: RandomSource = None,
    shuffle: bool | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Parts:
    """Write the edges of ``model.generate`` to a folder of Parquet files, never holding them all.

    The parts appear once all are complete. Nodes without an edge are not listed.

    Parameters
    ----------
    model
        Any model. The graph may have up to 10**12 edges.
    path
        A new or empty folder, on a disk that the workers share.
    client
        A ``dask.distributed.Client``. Without one, this machine does the work.
    rng, shuffle, progress
        As for ``model.generate``, with the same edges.
    workers
        The number of threads; with `client`, in each task, and by default one.
    """
    check_type("model", model, Model)
    check_nodes(max(model._sizes))
    draws = check_count("the number of edges", round(model._draws), least=0, most=MAX_EDGES)
    seed, effort = seed_from(rng), Effort(workers, progress, client)
    if client is None:
        each = BYTES_TO_SORT * min(draws, EDGES_A_PART)
        effort = afforded(effort, "drawing a part", 0, each, "use a machine with more")
    target = Path(os.path.realpath(as_path(path)))
    with opening(str(path)):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise FileError(f"{path}: this exists already; give a new or an empty folder")

    # A folder that exists keeps its disk and its permissions.
    is_new = not target.exists()
    with workspace(
        target.parent if is_new else target, DISK_BYTES_AN_EDGE * draws, "write elsewhere"
    ) as folder:
        plan = model._plan(seed, shuffle)
        units = _core.Generator(plan).units()
        step = max(units * EDGES_A_PART // max(draws, 1), 1)
        parts = [range(first, min(first + step, units)) for first in range(0, max(units, 1), step)]
        tasks = Tasks(partial(_Writer, plan, folder, step, task_effort(effort)), effort)
        n_edges, finished = 0, folder.with_name("finished") if is_new else target
        with effort.meter("Generating", "edges", draws) as on_progress:
            for _, edges in tasks.run(_Writer.write, parts):
                n_edges += edges
                on_progress(edges)
        # What a killed task has left stays behind.
        with opening(str(path)):
            finished.mkdir(exist_ok=True)
            for name in (_name_of(units, step) for units in parts):
                (folder / name).rename(finished / name)
            if is_new:
                finished.rename(target)
    return Parts(as_path(path), len(parts), n_edges, seed)


class _Writer:
    def __init__(self, plan: Plan, folder: Path, step: int, effort: Effort) -> None:
        self._generator, self._kind = _core.Generator(plan), plan.kind
        self._folder, self._step, self._effort = folder, step, effort

    def write(self, units: range) -> int:
        ends = self._generator.edges(units.start, units.stop, self._effort.resources())
        with task_output(self._folder, _name_of(units, self._step)) as file:
            write_part(self._kind, ends, file)
        return len(ends[0])


def _name_of(units: range, step: int) -> str:
    return f"part-{units.start // step:06}.parquet"
