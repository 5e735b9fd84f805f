"""BTER whose graphs have the degrees and clustering that were asked for.

Blocks have fixed degrees inside, and a matching of stubs gives each node the rest. Two things are
solved together, against a forecast: the triangles in each run of blocks, since the matching closes
some too, and the spare stubs that make up for its loops and repeats. If the matching alone closes
too many among the hubs, it is tilted so that they meet more small nodes.
"""

from __future__ import annotations

from typing import Literal, TypeAlias, get_args

import numpy as np

from linkassess._arrays import Counts, Floats, share, whole_numbers
from linkassess._models.bter.balance import Balance
from linkassess._models.bter.forecast import Forecast, Sides
from linkassess._models.bter.layout import Bands, Cut, Forms
from linkassess._models.degrees import Profile
from linkassess._models.plan import Matching, Rings, Rows

# Blocks take stubs from the matching. Where hubs close most triangles, it may be best to fill only
# a few blocks densely, which takes fewer edges, or none.
Blocks: TypeAlias = Literal["all", "few", "none"]
# A bin needs so many blocks to fill only some, and those get this share of a clique's triangles.
MANY_BLOCKS, DENSE_SHARE = 4, 0.5
TILTS = (0, 0.1, 0.2, 0.3, 0.5, 0.75, 1)
# Steps that move the sides too, steps that move the blocks, and steps for the stubs alone.
EARLY_STEPS, STEPS, LAST_STEPS = 10, 40, 10
# A hub that wants nearly every node could take any number of stubs.
MOST_STUBS_AN_EDGE = 16
EDGE_SLACK = 0.02 / 3
# In slacks: a solution this good ends the search, and one this bad is reported.
GOOD_MISFIT, BAD_MISFIT = 1, 3
# In slacks too: a step that changes less is the last.
SETTLED = 0.005


def calibrated(profile: Profile) -> Calibrated:
    """The first solution that fits well, or else the best."""
    cut = Cut.of(profile)
    solutions: list[Calibrated] = []
    for blocks in get_args(Blocks):
        costs: list[float] = []
        for tilt in TILTS:
            solutions.append(solution := Calibrated(profile, cut, tilt, blocks))
            if solution.misfit <= GOOD_MISFIT:
                return solution
            costs.append(solution.cost)
            if len(costs) > 2 and costs[-3] < costs[-2] < costs[-1]:
                break
    return min(solutions, key=lambda solution: solution.cost)


class Calibrated:
    """Nodes come by falling degree."""

    candidates = range(0)

    def __init__(self, profile: Profile, cut: Cut, tilt: float, blocks: Blocks) -> None:
        self.n_nodes, self._profile, self._cut = profile.n_nodes, profile, cut
        self.has_blocks = has_blocks = blocks != "none"
        self._balance = balance = Balance(cut)
        self._spare, self._sides = np.ones((len(cut.runs), 2, 4)), Sides(0, tilt)
        triangles = balance.triangles(np.zeros(len(cut.runs))) * has_blocks
        # A run counts in the bin of its least degree.
        self._bins = balance.bins[cut.runs.searchsorted(np.arange(len(cut.sizes)), "right") - 1]
        has_many = np.bincount(self._bins, cut.blocks)[self._bins] >= MANY_BLOCKS
        least = cut.most_triangles * DENSE_SHARE * (has_many & (blocks == "few"))
        measured = np.zeros(len(balance.slack))
        for step in range(STEPS):
            closed = self._step(
                Forms.of(cut.sizes, triangles, least), moves_sides=step < EARLY_STEPS
            )
            inside = triangles[cut.runs] * balance.closed_by_one
            before, measured = measured, balance.measured(closed) / balance.slack
            if step >= EARLY_STEPS and abs(measured - before).max() < SETTLED:
                break
            if has_blocks:
                # Ever shorter steps end the swings between hubs in blocks and hubs in the matching.
                stride = 2 / max(4, step - EARLY_STEPS + 4)
                triangles += stride * (balance.triangles(closed - inside) - triangles)
        forms = self._rounded(Forms.of(cut.sizes, triangles, least))
        for _ in range(LAST_STEPS):
            closed = self._step(forms, moves_sides=False)

        # A hub that misses edges has fewer wedges than it should.
        degrees = self._reached / cut.nodes
        kept = share(degrees * (degrees - 1), cut.degrees * (cut.degrees - 1.0))
        self._forecast = share(balance.measured(closed), balance.measured(cut.wedges * kept))
        self.transitivity, self.edges = float(self._forecast[-1]), float(self._reached.sum() / 2)
        self.draws = float(self._by_member(self._bands.inner + self._stubs).sum() / 2)
        missing_edges = (profile.n_ends - self._reached.sum()) / max(profile.n_ends, 1)
        gaps = (self._forecast - balance.goals) / balance.slack * balance.is_full
        self._misfits = abs(np.append(gaps, missing_edges / EDGE_SLACK))
        self.misfit = float(self._misfits.max())
        # Lost edges are worse than a wrong clustering, and a tilt must earn its place.
        self.cost = float(np.log1p(self.misfit) + 2 * np.log1p(self._misfits[-1]) + tilt / 5)

    def shortfall(self) -> str | None:
        """What the graphs will miss by far, if anything."""
        if self.misfit <= BAD_MISFIT:
            return None
        worst, starts = int(self._misfits.argmax()), self._balance.bin_starts
        if worst > len(starts):
            return f"about {self.edges:,.0f} edges, not {self._profile.n_ends // 2:,}"
        values = f"{self._forecast[worst]:.3g}, not {self._balance.goals[worst]:.3g}"
        if worst == len(starts):
            return f"a transitivity of about {values}"
        return (
            f"at degrees {starts[worst]} to {2 * starts[worst] - 1} a clustering of about {values}"
        )

    def blocks(self) -> Counts:
        """The first node, the size and the number of each run of blocks that have edges."""
        return self._rings()[:, :3]

    def rows(self) -> Rows:
        cut, bands = self._cut, self._bands
        firsts, blocks = (column[cut.runs, :, None] for column in self._placed())
        nodes = bands.widths * blocks
        is_used = (nodes > 0) & (self._stubs > 0)
        periods = np.broadcast_to(cut.sizes[cut.runs, None, None], nodes.shape)
        pattern = [column[is_used] for column in (firsts + bands.begins, periods, bands.widths)]
        nodes, stubs = nodes[is_used], self._stubs[is_used]
        # The first few nodes of a band get one stub more than the rest.
        each = stubs.astype(np.int64)
        more = whole_numbers(nodes * (stubs - each))
        runs = np.vstack(
            [
                np.column_stack([*pattern, 0 * more, more, each + 1])[more > 0],
                np.column_stack([*pattern, more, nodes, each])[more < nodes],
            ]
        )
        first_small = int(np.append(cut.firsts, self.n_nodes)[self._sides.large_runs])
        totals = np.bincount(pattern[0] >= first_small, nodes * stubs, 2)
        matching = Matching(runs, first_small, round(self._sides.crossing(*totals)))
        degrees, counts = self._profile.degrees[::-1], self._profile.nodes[::-1]
        return Rows.of(counts, degrees, Rings(self._rings()), matching)

    def _step(self, forms: Forms, *, moves_sides: bool) -> Floats:
        """Take these forms, and move the stubs towards the degrees. Gives the closed wedges."""
        cut = self._cut
        self._forms, self._bands = forms, Bands.of(cut, forms)
        missing = (cut.degrees[:, None, None] - self._bands.inner) * (self._bands.widths > 0)
        self._stubs = missing * self._spare
        if moves_sides:
            before = np.cumsum(np.append(0, np.bincount(cut.runs, self._by_member(self._stubs))))
            self._sides = self._sides._replace(
                large_runs=int(abs(before - before[-1] / 2).argmin())
            )
        forecast = Forecast.of(cut, forms, self._bands, self._stubs, self._sides)
        needed = share(self._stubs, forecast.outer).clip(1, MOST_STUBS_AN_EDGE)
        self._spare = np.where(
            (missing > 0) & (cut.degrees[:, None, None] > 1), needed, self._spare
        )
        self._reached = self._by_member(self._bands.inner + forecast.outer)
        return self._by_member(forecast.triangles)

    def _by_member(self, at_node: Floats) -> Floats:
        blocks = (self._cut.blocks[:, None] * self._forms.shares)[self._cut.runs, :, None]
        sums: Floats = (blocks * self._bands.widths * at_node).sum(axis=(1, 2))
        return sums

    def _rounded(self, forms: Forms) -> Forms:
        """With whole blocks in each form. Within a bin, a run makes up for the one before."""
        cut = self._cut
        bins = self._bins
        steps, wanted = np.diff(forms.triangles)[:, 0], cut.blocks * forms.shares[:, 1]
        denser, owed = np.zeros(len(steps)), np.zeros(len(self._balance.bin_starts))
        for run in np.flatnonzero(steps):
            denser[run] = min(
                max(round(wanted[run] + owed[bins[run]] / steps[run]), 0), cut.blocks[run]
            )
            owed[bins[run]] += (wanted[run] - denser[run]) * steps[run]
        return forms._replace(
            shares=np.column_stack([1 - denser / cut.blocks, denser / cut.blocks])
        )

    def _placed(self) -> tuple[Counts, Counts]:
        """For each run and form, its first node and its blocks."""
        cut = self._cut
        blocks = (cut.blocks[:, None] * self._forms.shares).round().astype(np.int64)
        return np.column_stack([cut.firsts, cut.firsts + blocks[:, 0] * cut.sizes]), blocks

    def _rings(self) -> Counts:
        firsts, blocks = self._placed()
        columns = [
            firsts,
            self._cut.sizes[:, None],
            blocks,
            self._forms.anchors,
            self._forms.spokes,
        ]
        rings = np.stack(np.broadcast_arrays(*columns), axis=2)
        linked: Counts = rings[(blocks > 0) & (self._forms.anchors > 0)]
        return linked
