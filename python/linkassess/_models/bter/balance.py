"""The triangles for the blocks that best meet the clustering of runs, bins and the whole graph.

A run may span degrees that want different things, or more than a clique. Then the others in its
bins make up for it. This is least squares within bounds, solved for a *pull* on each bin.
"""

import numpy as np

from linkassess._arrays import FULL_BIN_NODES, Floats, bin_starts, share
from linkassess._models.bter.layout import Cut

# How far the clustering of a run, a bin and, relatively, the graph may stray at equal cost.
RUN_SLACK, BIN_SLACK, TRANSITIVITY_SLACK = 0.15, 0.01, 0.1 / 3
# For a bin that is not full.
FEW_NODES_SLACK = 0.2
# A graph with few triangles or none has no scale of its own.
NOMINAL_TRANSITIVITY, LEAST_TRANSITIVITY = 0.02, 0.003
NEWTON_STEPS = 4


class Balance:
    """Its *measures* are the clustering of each logarithmic bin, and last the transitivity."""

    def __init__(self, cut: Cut) -> None:
        self._cut, wedges = cut, cut.wedges
        self.bin_starts, self.bins = np.unique(bin_starts(cut.degrees), return_inverse=True)
        is_inside = np.vstack(
            [self.bins == np.arange(len(self.bin_starts))[:, None], self.bins >= 0]
        )
        totals = is_inside @ wedges
        self._wanted, self._measures = wedges * cut.closure, share(is_inside, totals[:, None])
        self.goals = self.measured(self._wanted)
        self.is_full = np.append(is_inside[:-1] @ cut.nodes >= FULL_BIN_NODES, True)
        self.slack = np.where(self.is_full, BIN_SLACK, FEW_NODES_SLACK)
        self.slack[-1] = TRANSITIVITY_SLACK * max(
            self.goals[-1] or NOMINAL_TRANSITIVITY, LEAST_TRANSITIVITY
        )

        self.closed_by_one = 3 * cut.nodes / cut.sizes[cut.runs]
        self._effects = np.array([self._by_run(row * self.closed_by_one) for row in self._measures])
        # A run weighs as much as its share of its bins, so a pull moves all their runs alike.
        weights = self._by_run(share(wedges, totals[self.bins]))
        self._give = share((RUN_SLACK * self._by_run(wedges) / (3 * cut.blocks)) ** 2, weights)
        self._pulls = np.zeros(len(self.slack))

    def measured(self, closed: Floats) -> Floats:
        """From the closed wedges of each member."""
        return self._measures @ closed

    def triangles(self, elsewhere: Floats) -> Floats:
        """For a block of each run, given each member's closed wedges that are not its block's."""
        missing, most = self._wanted - elsewhere, self._cut.most_triangles
        alone, goals = self._by_run(missing) / (3 * self._cut.blocks), self.measured(missing)

        def pulled(pulls: Floats) -> tuple[Floats, Floats]:
            triangles = np.clip(alone + self._give * (pulls @ self._effects), 0, most)
            return triangles, goals - self._effects @ triangles - self.slack**2 * pulls

        triangles, gaps = pulled(self._pulls)
        for _ in range(NEWTON_STEPS):
            give = self._give * ((triangles > 0) & (triangles < most))
            slopes = self._effects * give @ self._effects.T + np.diag(self.slack**2)
            step = np.linalg.solve(slopes, gaps)
            # A step may free a run from its bound, and then overshoots.
            for _ in range(50):
                triangles, left = pulled(self._pulls + step)
                if left @ step >= -1e-9:
                    break
                step /= 2
            self._pulls, gaps = self._pulls + step, left
        return triangles

    def _by_run(self, by_member: Floats) -> Floats:
        sums: Floats = np.bincount(self._cut.runs, by_member, len(self._cut.sizes)).astype(float)
        return sums
