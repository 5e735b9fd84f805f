"""A run of an assessment in a file, from which it can go on. docs/formats.md has the format."""

import hashlib
import math
import time
from dataclasses import asdict
from typing import Any

from linkassess._chains.pilot import Method
from linkassess._errors import InputError, opening
from linkassess._files import Destination, as_path, remove_drafts, written_whole
from linkassess._links.archive import Archive, tally_arrays, tally_from
from linkassess._links.observed import Observation
from linkassess._links.pairs import PairSpace
from linkassess._links.run import Run
from linkassess._links.schedule import Schedule

ARCHIVE = Archive("linkassess checkpoint", 1, "a checkpoint")
SECOND_HALF = "second_"
# The fields of a run that the note holds as they are.
STATE = ("seed", "drawn", "agreement", "stopped")

# Saves are at least this far apart, and so far that they take a small share of the time.
LEAST_SECONDS = 10.0
SAMPLING_PER_SAVING = 20


class Checkpoint:
    """When a run is saved follows from the clock. That does not affect its samples."""

    def __init__(
        self,
        path: Destination,
        space: PairSpace,
        method: Method,
        n_resamples: int | None,
        seed: int | None,
    ) -> None:
        """Refuses the file of another job. Any `seed` will do if it is None."""
        self._path, self._inputs = path, [space.graph._origin]
        self._job = {
            "side": space.side,
            "graph": _fingerprint(space),
            "method": method,
            "n_resamples": n_resamples,
        }
        with opening(str(path)):
            self._exists = as_path(path).exists() and as_path(path).stat().st_size > 0
        if self._exists:
            with ARCHIVE.opened(path) as (about, _):
                self._check(about, self._job | ({} if seed is None else {"seed": seed}))
        else:
            # So that a path that cannot be written shows before the long part.
            with written_whole(path, self._inputs) as draft:
                draft.touch()
        remove_drafts(path)
        self._interval, self._saved_at, self._waves = LEAST_SECONDS, time.monotonic(), 1

    def restore(self, observation: Observation) -> Run | None:
        if not self._exists:
            return None
        with ARCHIVE.opened(self._path) as (about, arrays):
            state = {key: about[key] for key in STATE}
            schedule, tally = Schedule(**about["schedule"]), tally_from(arrays, observation.core)
            if SECOND_HALF + "draws" in arrays:
                state["second_half"] = tally_from(arrays, observation.core, SECOND_HALF)
            return Run(about["n_resamples"], schedule=schedule, tally=tally, **state)

    def save(self, run: Run) -> None:
        started = time.monotonic()
        state = {key: getattr(run, key) for key in STATE}
        arrays = tally_arrays(run.tally)
        if run.second_half:
            arrays |= tally_arrays(run.second_half, SECOND_HALF)
        about = self._job | state | {"schedule": asdict(run.schedule)}
        ARCHIVE.write(self._path, about, arrays, self._inputs)
        self._saved_at = time.monotonic()
        self._interval = max(LEAST_SECONDS, SAMPLING_PER_SAVING * (self._saved_at - started))

    def stride(self, batches_at_once: int) -> int:
        """The batches to draw before `offer`."""
        return self._waves * batches_at_once

    def offer(self, run: Run, seconds: float) -> None:
        """Save the run if it is time. Its last stride took `seconds`."""
        if 4 * seconds < self._interval:
            self._waves = min(2 * self._waves, math.ceil(run.drawn / run.schedule.batch))
        if run.stopped or time.monotonic() >= self._saved_at + self._interval:
            self.save(run)

    @staticmethod
    def _check(about: dict[str, Any], job: dict[str, Any]) -> None:
        for name, value in job.items():
            if about[name] != value:
                theirs = f"{name}={about[name]!r}, not {value!r}"
                theirs = "another graph" if name == "graph" else theirs
                raise InputError(f"this checkpoint is of {theirs}; give another path, or delete it")


def _fingerprint(space: PairSpace) -> str:
    kind, sizes, ends = space.numbered()
    digest = hashlib.sha256(f"{kind} {sizes[0]} {sizes[1]}".encode())
    for nodes in ends:
        digest.update(nodes.astype("<u4", copy=False).data)
    return digest.hexdigest()
