"""BTER for two sides, with butterflies in the place of triangles."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd

from linkassess._arrays import Floats, bin_starts, share
from linkassess._errors import InputError, check_flag, check_type
from linkassess._graph import SIDES, BipartiteGraph
from linkassess._models.base import Model
from linkassess._models.degrees import ByDegree, Profile, check_fit
from linkassess._models.plan import Patches, Rows, Runs, Weights, excess_of
from linkassess._resources import Effort
from linkassess._triangles.bipartite import BipartiteClustering

# Rounding leaves the sides of a scaled model a little apart.
MOST_IMBALANCE = 0.05
# Blocks also push the hubs' edges together, so a bin must want this much more than chance gives.
WORTH_BLOCKS = 1.25
# A fit is reported if a graph of it has this many times the real metamorphosis, or as much less.
BAD_FIT, LEAST_BUTTERFLIES_FOR_WARNING = 1.5, 1000


class BipartiteBTER(Model[BipartiteGraph]):
    """Bipartite graphs of dense blocks, linked by Chung-Lu, after Aksoy, Kolda and Pinar.

    Parameters
    ----------
    left_counts, right_counts
        The nodes of each degree on a side: a mapping, a Series, or a sequence from degree 0 on.
    left_metamorphosis, right_metamorphosis
        Their mean metamorphosis, in the same form, or one number for all degrees.
    calibrate
        Whether the blocks close only what Chung-Lu's edges leave open. ``False`` is the published
        model, which overshoots on graphs with hubs.
    """

    _graph_type = BipartiteGraph

    def __init__(
        self,
        left_counts: ByDegree,
        left_metamorphosis: ByDegree | float,
        right_counts: ByDegree,
        right_metamorphosis: ByDegree | float,
        *,
        calibrate: bool = True,
    ) -> None:
        check_flag("calibrate", calibrate)
        self.calibrate = bool(calibrate)
        left, right = self._profiles = (
            Profile.of(("left_counts", "left_metamorphosis"), left_counts, left_metamorphosis),
            Profile.of(("right_counts", "right_metamorphosis"), right_counts, right_metamorphosis),
        )
        self._sizes, self._draws = (left.n_nodes, right.n_nodes), (left.n_ends + right.n_ends) / 2
        check_fit(left.degrees, right.n_nodes, "a left degree")
        check_fit(right.degrees, left.n_nodes, "a right degree")
        if abs(left.n_ends - right.n_ends) > MOST_IMBALANCE * self._draws:
            sums = f"sum to {left.n_ends:,} but the right ones to {right.n_ends:,}"
            raise InputError(f"the left degrees {sums}; every edge has both ends")

    @classmethod
    def fit(
        cls,
        graph: BipartiteGraph,
        *,
        calibrate: bool = True,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """The model with the degree counts of `graph`, and its metamorphosis by degree."""
        check_type("graph", graph, BipartiteGraph)
        real = BipartiteClustering(graph, effort := Effort(workers, progress))
        table = real.by_degree.reset_index("side")
        left, right = (table[table["side"] == side] for side in SIDES)
        columns = [side[name] for side in (left, right) for name in ("nodes", "metamorphosis")]
        model = cls(*columns, calibrate=calibrate)
        if calibrate and real.butterflies >= LEAST_BUTTERFLIES_FOR_WARNING:
            trial = model.generate(rng=0, shuffle=False, workers=workers, progress=progress)
            found, wanted = BipartiteClustering(trial, effort).metamorphosis, real.metamorphosis
            if not wanted / BAD_FIT <= found <= wanted * BAD_FIT:
                values = f"a metamorphosis of about {found:.3g}, not {wanted:.3g}"
                message = f"BipartiteBTER cannot meet this graph: it will give {values}"
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        return model._sparing(graph)

    def scaled(self, factor: float) -> Self:
        """The same degree distributions and metamorphosis, with `factor` times as many nodes."""
        left, right = self._profiles
        return type(self)(
            *left.scaled(factor), *right.scaled(factor), calibrate=self.calibrate
        )._sparing(self)

    @property
    def by_degree(self) -> pd.DataFrame:
        """By side and degree, the `nodes` and the `metamorphosis` that were asked for."""
        tables = [profile.table("metamorphosis") for profile in self._profiles]
        return pd.concat(tables, keys=SIDES, names=["side"])

    def _model(self, key: int) -> Rows:
        patches = self._patches()
        firsts, shapes, blocks = (
            patches.patches[:, :2],
            patches.patches[:, 2:4],
            patches.patches[:, 4],
        )
        sides: list[Runs] = []
        for side, profile in enumerate(self._profiles):
            inner = patches.chances * shapes[:, 1 - side]
            sides.append(
                excess_of(
                    profile.nodes,
                    profile.degrees,
                    firsts[:, side],
                    firsts[:, side] + shapes[:, side] * blocks,
                    inner,
                )
            )
        (nodes, weights), columns = sides
        total = (nodes @ weights + columns[0] @ columns[1]) / 2
        excess = Weights("capped", [((nodes, weights / (total or 1)), columns)])
        return Rows.of(self._profiles[0].nodes, self._profiles[0].degrees, patches, excess)

    def _left_to_blocks(self) -> list[Floats]:
        """For each side, the metamorphosis that the blocks must give each degree."""
        if not self.calibrate:
            return [profile.closure for profile in self._profiles]
        by_chance, closures = _closed_by_chance(*self._profiles), []
        for degrees, nodes, closure in self._profiles:
            bins = np.unique(bin_starts(degrees), return_inverse=True)[1]
            means = np.bincount(bins, nodes * closure) / np.bincount(bins, nodes)
            excess = share(closure - by_chance, 1 - by_chance).clip(0)
            closures.append(excess * (means[bins] > WORTH_BLOCKS * by_chance))
        return closures

    def _patches(self) -> Patches:
        """Both sides are walked by rising degree, from 2, until one has too few nodes left."""
        ends = [np.cumsum(profile.nodes) for profile in self._profiles]
        firsts = np.array([profile.nodes[profile.degrees < 2].sum() for profile in self._profiles])
        runs, densities, closures = [], [], self._left_to_blocks()
        while (firsts < self._sizes).all():
            at = [end.searchsorted(first, "right") for end, first in zip(ends, firsts, strict=True)]
            degrees, wanted, rest = (
                np.array([columns[side][at[side]] for side in (0, 1)])
                for columns in (
                    [p.degrees for p in self._profiles],
                    closures,
                    ends,
                )
            )
            if not wanted.all():
                firsts = np.where(wanted > 0, firsts, rest)
                continue
            high = int(wanted[1] > wanted[0])
            shape, ratio = degrees[::-1].copy(), wanted[high] / wanted[1 - high]
            shape[1 - high] = round(min(degrees[high] * ratio, max(self._sizes) + 1))
            if (firsts + shape > self._sizes).any():
                break
            density = ((degrees[high] - 1) * wanted[1 - high] / (degrees[high] * ratio - 1)) ** 0.25
            blocks = max(((rest - firsts) // shape).min(), 1)
            runs.append([*firsts, *shape, blocks])
            # The formula may ask more of a node than its degree.
            densities.append(min(density, degrees[high] / shape[1 - high]))
            firsts = firsts + shape * blocks
        return Patches(np.array(runs, np.int64).reshape(-1, 5), np.array(densities, float))

    def _parameters(self) -> dict[str, Any]:
        sides = {
            side: profile.stored() for side, profile in zip(SIDES, self._profiles, strict=True)
        }
        return sides | {"calibrate": self.calibrate}

    @classmethod
    def _restored(cls, parameters: dict[str, Any]) -> Self:
        left, right = (Profile.restored(parameters[side]) for side in SIDES)
        return cls(*left, *right, calibrate=parameters["calibrate"])


def _closed_by_chance(left: Profile, right: Profile) -> float:
    """The chance that Chung-Lu links a left and a right node, each the end of a random edge."""
    edges = max(left.n_ends, right.n_ends, 1)
    ours, theirs = (side.degrees * side.nodes / edges for side in (left, right))
    # From this right degree on, the link is certain.
    certain = right.degrees.searchsorted(edges / left.degrees.clip(1))
    shares, means = (np.cumsum(np.append(0, x)) for x in (theirs, theirs * right.degrees))
    return float(ours @ (means[certain] * left.degrees / edges + shares[-1] - shares[certain]))
