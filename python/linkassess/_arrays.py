"""Types of array, and arithmetic that several modules need."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

# In a bin of degrees with fewer nodes, the clustering is mostly noise.
FULL_BIN_NODES = 30


def pairs_among(counts: Counts) -> Counts:
    return counts * (counts - 1) // 2


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """0 of nothing."""
    zeros = np.zeros(np.broadcast_shapes(np.shape(part), np.shape(whole)))
    shares: Floats = np.divide(part, whole, out=zeros, where=np.greater(whole, 0))
    return shares


def bin_starts(degrees: Counts) -> Counts:
    """The power of two at or below each degree, or 0."""
    starts: Counts = 2 ** np.frexp(degrees)[1].astype(np.int64) // 2
    return starts


def starts_of(sizes: Counts) -> Counts:
    """Where each of some runs begins, if they are laid end to end."""
    return np.cumsum(sizes) - sizes


def cut_every(step: int, totals: Counts) -> list[range]:
    """The positions of some rising `totals`, in one run or more, each within one `step`."""
    cuts = np.flatnonzero(np.diff(totals // step)) + 1
    return [range(*ends) for ends in pairwise([0, *cuts.tolist(), len(totals)])]


def whole_numbers(amounts: Floats) -> Counts:
    """Rounded so that no running total is off by more than a half."""
    return np.diff(np.floor(np.cumsum(amounts) + 0.5), prepend=0).astype(np.int64)


def order_by(first: Floats, second: Floats) -> NDArray[np.intp]:
    """As `np.lexsort`, but by three vectorised sorts, which leave ties in any order."""
    by_first, by_second = first.argsort(), second.argsort()
    keys = np.empty(len(first), np.int64)
    keys[by_first] = np.cumsum(np.diff(first[by_first], prepend=-np.inf) > 0) * len(first)
    keys = keys[by_second] + np.arange(len(first))
    keys.sort()
    return by_second[keys % max(len(first), 1)]
