"""BTER as published: blocks of independent edges, and Chung-Lu on the degrees that they leave."""

import numpy as np

from linkassess._arrays import Counts
from linkassess._models.degrees import Profile
from linkassess._models.plan import Patches, Rows, Weights, excess_of, weights_between

# Each node of degree 1 stands as this many candidates, of which few get a second edge.
CANDIDATES_A_LEAF = 10


class Textbook:
    """Nodes come by rising degree."""

    def __init__(self, profile: Profile) -> None:
        is_leaf = profile.degrees == 1
        self._nodes = profile.nodes * np.where(is_leaf, CANDIDATES_A_LEAF, 1)
        self._degrees = profile.degrees / np.where(is_leaf, CANDIDATES_A_LEAF, 1)
        self.n_nodes, self.draws = int(self._nodes.sum()), profile.n_ends / 2
        self.candidates = range(*(int(self._nodes[profile.degrees < d].sum()) for d in (1, 2)))

        ends, first, runs, densities = np.cumsum(self._nodes), self.candidates.stop, [], []
        while first < self.n_nodes:
            at = ends.searchsorted(first, "right")
            size = min(profile.degrees[at] + 1, self.n_nodes - first)
            blocks = max((ends[at] - first) // size, 1)
            runs.append((first, size, blocks))
            densities.append(np.cbrt(profile.closure[at]))
            first += size * blocks
        self._runs: Counts = np.array(runs, np.int64).reshape(-1, 3)
        self._densities = np.array(densities, float)

    def shortfall(self) -> None:
        """It promises nothing."""

    def blocks(self) -> Counts:
        """The first node, the size and the number of each run of blocks that may have edges."""
        linked: Counts = self._runs[(self._densities > 0) & (self._runs[:, 1] > 1)]
        return linked

    def rows(self) -> Rows:
        firsts, sizes, blocks = self._runs.T
        inner = self._densities * (sizes - 1)
        nodes, weights = excess_of(
            self._nodes, self._degrees, firsts, firsts + sizes * blocks, inner
        )
        patches = Patches(np.column_stack([firsts, firsts, sizes, sizes, blocks]), self._densities)
        excess = Weights("repeated", [weights_between(nodes, weights, weights)])
        return Rows.of(self._nodes, self._degrees, patches, excess)
