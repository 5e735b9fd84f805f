"""The blocks of a calibrated BTER, and the edges that each of their nodes has inside.

A block is one of the rings of `rust/core/src/generate/blocks.rs`. Its anchors and spokes fix its
triangles, in steps. So a run of equal blocks mixes a sparser and a denser *form* to get any mean.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from linkassess._arrays import Counts, Floats, share
from linkassess._models.degrees import Profile


class Cut(NamedTuple):
    """Runs of equal blocks, over the nodes by falling degree. A leaf is a block alone."""

    firsts: Counts
    sizes: Counts
    blocks: Counts
    # A *member* is the places from `begins` to `ends` in each block of a run, all of one degree.
    runs: Counts
    degrees: Counts
    closure: Floats
    begins: Counts
    ends: Counts

    @staticmethod
    def of(profile: Profile) -> Cut:
        """Each block is as large as it can be with room for a clique: its least degree plus 1.

        Cutting from the top leaves no hubs over, in a block too small for their triangles.
        """
        falling = np.flatnonzero(profile.degrees)[::-1]
        degrees, nodes, closure = (
            profile.degrees[falling],
            profile.nodes[falling],
            profile.closure[falling],
        )
        ends = np.cumsum(nodes)
        centres, total = int(nodes[degrees >= 2].sum()), int(nodes.sum())
        # From this node on, a block cannot take all of a degree.
        reaches, first, runs = ends - degrees - 1, 0, []
        while first < centres:
            at = min(int(reaches.searchsorted(first)), len(ends) - 1)
            size = min(max(degrees[at] + 1, ends[at] - nodes[at] - first), centres - first)
            blocks = max((ends[ends.searchsorted(first, "right")] - first) // size, 1)
            runs.append((first, size, blocks))
            first += size * blocks
        runs += [(centres, 1, total - centres)] * (total > centres)
        firsts, sizes, counts = np.array(runs, np.int64).reshape(-1, 3).T

        starts = np.union1d(firsts, ends - nodes)
        run, of = firsts.searchsorted(starts, "right") - 1, ends.searchsorted(starts, "right")
        begins, stops = starts - firsts[run], np.minimum(ends[of] - firsts[run], sizes[run])
        return Cut(firsts, sizes, counts, run, degrees[of], closure[of], begins, stops)

    @property
    def wedges(self) -> Floats:
        """Of each member."""
        return self.nodes * (self.degrees * (self.degrees - 1.0) / 2)

    @property
    def nodes(self) -> Counts:
        """Of each member."""
        return (self.ends - self.begins) * self.blocks[self.runs]

    @property
    def most_triangles(self) -> Floats:
        return _triples(self.sizes)


def _triples(counts: Counts) -> Floats:
    return counts * (counts - 1.0) * (counts - 2) / 6


class Forms(NamedTuple):
    """For each run, its two forms: the first axis is the run, and the second the form."""

    anchors: Counts
    spokes: Counts
    triangles: Floats
    shares: Floats

    @staticmethod
    def around(sizes: Counts, triangles: Floats) -> Forms:
        """The two forms nearest to a mean number of triangles in a block."""
        seats, is_even = (sizes - 1) | 1, sizes % 2 == 0
        is_even &= sizes > 2
        anchors = np.cbrt(6 * triangles).astype(np.int64) + 2
        anchors = np.minimum(anchors - (_triples(anchors) > triangles), seats)
        # Two spokes close a triangle if another anchor sits midway between their ends.
        closing = share(anchors - 2, sizes - 3)
        pairs = share(triangles - _triples(anchors), closing)
        spokes = is_even * np.minimum((1 + np.sqrt(1 + 8 * pairs)) // 2, anchors).astype(np.int64)

        is_empty, has_room = anchors < 3, is_even & (spokes < anchors) & (anchors >= 3)
        more_anchors = np.where(has_room, anchors, np.minimum(anchors + 1, seats)) * (sizes > 2)
        more_spokes = np.where(more_anchors > anchors, 1, np.minimum(spokes + 1, anchors)) * is_even
        anchors = np.column_stack([anchors * ~is_empty, more_anchors])
        spokes = np.column_stack([spokes * ~is_empty, more_spokes])
        held = _triples(anchors) + spokes * (spokes - 1) / 2 * share(
            anchors - 2, sizes[:, None] - 3
        )
        denser = np.clip(share(triangles - held[:, 0], held[:, 1] - held[:, 0]), 0, 1)
        return Forms(anchors, spokes, held, np.column_stack([1 - denser, denser]))

    @staticmethod
    def of(sizes: Counts, triangles: Floats, least: Floats) -> Forms:
        """The same, but for a mean below the `least`, blocks have about that many or none."""
        forms, is_low = Forms.around(sizes, np.maximum(triangles, least)), triangles < least
        for column in forms[:3]:
            column[is_low, 0] = 0
        denser = np.where(is_low, share(triangles, forms.triangles[:, 1]), forms.shares[:, 1])
        return forms._replace(shares=np.column_stack([1 - denser, denser]))


class Bands(NamedTuple):
    """The places of a member that have one inner degree. The axes are member, form and band."""

    begins: Counts
    widths: Counts
    inner: Counts

    @staticmethod
    def of(cut: Cut, forms: Forms) -> Bands:
        anchors, spokes = forms.anchors[cut.runs], forms.spokes[cut.runs]
        sizes = np.broadcast_to(cut.sizes[cut.runs, None], anchors.shape)
        bounds = np.stack([0 * sizes, spokes, anchors, (sizes - 1) | 1, sizes], axis=2)
        bounds = np.clip(bounds, cut.begins[:, None, None], cut.ends[:, None, None])
        widths = np.diff(bounds, axis=2)
        inner = np.stack([anchors, anchors - 1, anchors, spokes], axis=2) * (widths > 0)
        return Bands(bounds[..., :-1], widths, inner)
