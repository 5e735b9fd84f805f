"""The degrees and triangles that blocks and a matching of stubs will give, without a graph.

Nodes are pooled by their side and, on a logarithmic grid, by their stubs. So the cost does not grow
with their number.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from linkassess._arrays import Floats, share
from linkassess._models.bter.layout import Bands, Cut, Forms

EXACT_STUBS = 16
GRID_STEP = 1.12


class Sides(NamedTuple):
    """The matching's two sides: the first few runs, which have the large nodes, and the others."""

    large_runs: int
    # 0 matches stubs blindly, and 1 joins large nodes to small ones wherever it can.
    tilt: float

    def crossing(self, large: float, small: float) -> float:
        """The pairs of stubs between sides with so many."""
        blind = large * small / max(large + small, 1)
        return blind + self.tilt * (min(large, small) - blind)


class Forecast(NamedTuple):
    """For a node of each band."""

    # The neighbours that its stubs find, beyond those in its block.
    outer: Floats
    triangles: Floats

    @staticmethod
    def of(cut: Cut, forms: Forms, bands: Bands, stubs: Floats, sides: Sides) -> Forecast:
        # A kind of block is a run in one of its forms. Empty bands are left out.
        member, form, _ = used = np.nonzero(bands.widths)
        kind, widths = 2 * cut.runs[member] + form, bands.widths[used]
        blocks, sizes = (cut.blocks[:, None] * forms.shares).ravel(), cut.sizes.repeat(2)
        pools = _Pools(stubs[used], cut.runs[member] >= sides.large_runs, kind, len(sizes))

        def block_mean(values: Floats) -> Floats:
            return np.bincount(kind, widths * values, len(sizes)) / sizes

        mix = pools.sums(widths / sizes[kind])
        nodes = blocks * sizes @ mix
        linked = pools.chances(nodes, sides)
        # A corner of a triangle has one stub less for its second edge.
        again = share(pools.stubs - 1, pools.stubs).clip(0)
        shared, to_block = linked * (nodes * again) @ linked, mix @ linked
        # The chance that the matching repeats an edge of the block.
        doubled, inner = pools.at_bands(to_block), bands.inner[used].astype(float)
        outer = pools.at_bands(linked @ nodes - linked.diagonal()) - inner * doubled

        # Triangles by how many of their edges only a block gives: none, one, two and three.
        single = inner * (1 - doubled)
        none = (linked * shared) @ (nodes * again) - linked**2 @ (nodes * linked.diagonal())
        none = np.maximum(none / 2 - linked.diagonal() * shared.diagonal(), 0)
        opposite = blocks * sizes * block_mean(single) / 2 @ to_block**2
        one = single * pools.at_bands(mix @ shared) + pools.at_bands(opposite * again)
        # Within a block, the chance of a repeat is taken as a product of its two ends' factors.
        mean = block_mean(doubled)[kind]
        square = share(block_mean(doubled**2)[kind], mean)
        own_and_far, all_three = doubled * square, share((doubled * square) ** 2, mean)
        far_only = np.maximum(mean - 2 * own_and_far + all_three, 0)
        own_only = np.maximum(doubled - doubled**2 - own_and_far + all_three, 0)
        two = inner * (inner - 1) / 2 * far_only
        two += inner * np.maximum(block_mean(inner)[kind] - 1, 0) * own_only
        three = (3 * forms.triangles.ravel() / sizes)[kind] * ((1 - doubled) ** 2 - far_only).clip(
            0
        )

        forecast = Forecast(np.zeros(stubs.shape), np.zeros(stubs.shape))
        forecast.outer[used] = np.maximum(outer, 0)
        forecast.triangles[used] = pools.at_bands(none * again) + one + two + three
        return forecast


class _Pools:
    """Each band lies between two points of its side's grid, and counts towards both."""

    def __init__(self, stubs: Floats, is_small: np.ndarray, kind: np.ndarray, n_kinds: int) -> None:
        grids = [_grid(stubs[is_small == side]) for side in (False, True)]
        self.stubs, self._side = np.concatenate(grids), np.repeat([0, 1], list(map(len, grids)))
        on_large, on_small = (grid.searchsorted(stubs, "right") - 1 for grid in grids)
        self._below = np.where(is_small, len(grids[0]) + on_small, on_large)
        self._beyond = (stubs - self.stubs[self._below]) / np.diff(self.stubs)[self._below]
        self._cells, self._n_kinds = kind * len(self.stubs) + self._below, n_kinds

    def sums(self, of_bands: Floats) -> Floats:
        """By kind and pool."""
        cells = np.append(self._cells, self._cells + 1)
        parts = np.append(of_bands * (1 - self._beyond), of_bands * self._beyond)
        sums = np.bincount(cells, parts, self._n_kinds * len(self.stubs))
        return sums.astype(float).reshape(self._n_kinds, len(self.stubs))

    def at_bands(self, values: Floats) -> Floats:
        """From values by pool, or by kind and pool."""
        flat, at = values.ravel(), self._below if values.ndim == 1 else self._cells
        between: Floats = flat[at] * (1 - self._beyond) + flat[at + 1] * self._beyond
        return between

    def chances(self, nodes: Floats, sides: Sides) -> Floats:
        """That the matching links two nodes: each stub of the lesser may hit the other."""
        large, small = totals = np.bincount(self._side, nodes * self.stubs)
        crossing = sides.crossing(large, small)
        pairs = [[large - crossing, crossing], [crossing, small - crossing]]
        of_two_stubs = share(pairs, np.outer(totals, totals))[np.ix_(self._side, self._side)]
        hit = np.minimum(np.maximum.outer(self.stubs, self.stubs) * of_two_stubs, 1)
        chances: Floats = 1 - (1 - hit) ** np.minimum.outer(self.stubs, self.stubs)
        return chances


def _grid(stubs: Floats) -> Floats:
    steps = np.log(stubs.max(initial=EXACT_STUBS) / EXACT_STUBS) // np.log(GRID_STEP) + 3
    return np.append(np.arange(EXACT_STUBS), EXACT_STUBS * GRID_STEP ** np.arange(steps))
