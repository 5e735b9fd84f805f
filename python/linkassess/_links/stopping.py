"""When to stop sampling: once two disjoint halves of the samples agree on the best pairs.

Cumulative rankings would agree even if they were mostly noise, because they share their samples.
"""

import numpy as np

from linkassess._arrays import Floats
from linkassess._links.null import Leaders, PooledNull

COMPARED_AT = (1000, 2000, 4000, 8000)
MOST_SAMPLES = 10_000

TOP_SHARE = 0.002
LEAST_TOP = 100
# Pairs near the k-th place swap in and out for ever, so the other half's top is taken wider.
MARGIN = 1.5
SETTLED_AGREEMENT = 0.95


def agreement(first: PooledNull, second: PooledNull) -> float:
    """The lesser share of one half's top k that lies in the other's top `MARGIN` k."""
    n_pairs = first.observation.n_cooccurring
    k = max(min(LEAST_TOP, n_pairs), round(TOP_SHARE * n_pairs))
    if k == n_pairs:
        return 1.0
    wide = min(round(MARGIN * k), n_pairs)
    ours, theirs = first.leaders(wide), second.leaders(wide)
    numbers = ours.cells.numbers, theirs.cells.numbers
    _, in_ours, in_theirs = np.intersect1d(*numbers, assume_unique=True, return_indices=True)

    def shared(our_top: int, their_top: int) -> float:
        shares = _share_within(ours, our_top)[in_ours], _share_within(theirs, their_top)[in_theirs]
        return float((ours.cells.pairs[in_ours] * np.minimum(*shares)).sum())

    return min(shared(k, wide), shared(wide, k)) / k


def _share_within(leaders: Leaders, top: int) -> Floats:
    """The share of each cell's pairs that is among the best `top`. Ties share the last places."""
    before = leaders.pairs_before
    shares: Floats = np.clip((top - before[:-1]) / np.diff(before), 0, 1)
    return shares[leaders.groups]
