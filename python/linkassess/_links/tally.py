"""What is kept of the draws of the null model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linkassess import _core

Draws: TypeAlias = NDArray[np.unsignedinteger[Any]]

BYTES_A_POOL, BYTES_A_CELL = 20, 8
MOST_NARROW_DRAWS = 2**32 - 1


@dataclass
class Tally:
    """Sums over the draws of some samples: the first three by pool, the last two by cell.

    Numbers of draws take 32 bits for as long as they fit.
    """

    draws: Draws
    sums: NDArray[np.uint64]
    squares: NDArray[np.uint64]
    at_least: Draws
    at_most: Draws

    @staticmethod
    def empty(observed: _core.Observed) -> Tally:
        pools, cells = observed.sizes()
        draws, at_least, at_most = (np.zeros(n, np.uint32) for n in (pools, cells, cells))
        return Tally(
            draws, np.zeros(pools, np.uint64), np.zeros(pools, np.uint64), at_least, at_most
        )

    def make_room(self, more_draws: int) -> None:
        if int(self.draws.max(initial=0)) + more_draws > MOST_NARROW_DRAWS:
            for name in ("draws", "at_least", "at_most"):
                setattr(self, name, getattr(self, name).astype(np.uint64, copy=False))

    def absorb(self, other: Tally) -> None:
        self.make_room(int(other.draws.max(initial=0)))
        for name, theirs in vars(other).items():
            getattr(self, name)[...] += theirs
