"""The options that every long or random call shares: `workers`, `progress` and `rng`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from linkassess import _core
from linkassess._errors import (
    InputError,
    InputTypeError,
    check_choice,
    check_count,
    check_flag,
    check_type,
    extra,
)

RandomSource: TypeAlias = (
    int | np.integer | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | None
)
# Is told the work that was just done.
OnProgress: TypeAlias = Callable[[int], object]

MAX_WORKERS = 1024
# Quick calls show no bar at all.
BAR_DELAY_SECONDS = 0.2


def seed_from(rng: RandomSource) -> int:
    """An integer that repeats the call when passed as `rng`."""
    if isinstance(rng, Integral):
        return check_count("rng", rng, least=0)
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError):
        raise InputTypeError(f"rng must be an integer or a NumPy Generator, not {rng!r}") from None


def key_from(seed: int) -> int:
    """The 64 bits that the core derives all its streams from."""
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])


@dataclass(frozen=True)
class Effort:
    """How a call runs. Nothing here changes its result."""

    workers: int | None = None
    progress: bool | None = False
    # Of dask.distributed.
    client: Any = None
    # The threads of each of its tasks, which this machine's memory does not limit.
    task_workers: int | None = None

    def __post_init__(self) -> None:
        if self.client is not None:
            # Dask expects a task to use one thread, unless the caller knows better.
            object.__setattr__(self, "task_workers", self.task_workers or self.workers or 1)
            with extra("distributed"):
                from distributed import Client

            check_type("client", self.client, Client)
            if self.client.status != "running" or self.client.asynchronous:
                raise InputError("client must be connected, and not asynchronous")
        if self.workers is not None and not (
            isinstance(self.workers, Integral) and self.workers == -1
        ):
            check_count("workers", self.workers, least=1, most=MAX_WORKERS)
        if not isinstance(self.progress, int | None):
            check_flag("progress", self.progress)

    def resources(self, on_progress: OnProgress | None = None) -> _core.Resources:
        available = _core.instruction_sets()
        instruction_set = os.environ.get("LINKASSESS_SIMD") or available[0]
        check_choice("LINKASSESS_SIMD", instruction_set, available)
        workers = None if self.workers == -1 else self.workers
        return _core.Resources(workers, instruction_set, on_progress)

    @contextmanager
    def bar(
        self, task: str, unit: str, total: int | None, done: int = 0
    ) -> Iterator[_core.Resources]:
        """Resources whose progress moves a bar, if one is wanted."""
        with self.meter(task, unit, total, done) as on_progress:
            yield self.resources(on_progress)

    @contextmanager
    def meter(self, task: str, unit: str, total: int | None, done: int = 0) -> Iterator[OnProgress]:
        """What moves such a bar."""
        if not (_is_watched() if self.progress is None else self.progress):
            yield unwatched
            return
        from tqdm import tqdm

        delay = 0 if self.progress else BAR_DELAY_SECONDS
        with tqdm(
            desc=task, unit=f" {unit}", total=total, initial=done, leave=False, delay=delay
        ) as bar:
            yield bar.update

    def __reduce__(self) -> tuple[Any, ...]:
        return Effort, (self.workers, self.progress)


def unwatched(_work: int) -> None:
    """The `OnProgress` of a job with no bar."""


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
