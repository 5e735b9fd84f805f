"""Butterflies, which are to a bipartite graph what triangles are to any other."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from linkassess import _core
from linkassess._errors import extra
from linkassess._graph import SIDES, BipartiteGraph
from linkassess._graph.base import Cost
from linkassess._resources import Effort

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BipartiteClustering:
    """The 4-cycles of a `BipartiteGraph`. `clustering` returns it.

    Attributes
    ----------
    butterflies
        The cycles of four edges.
    caterpillars
        The paths of three edges.
    metamorphosis
        The share of caterpillars that close: 4 `butterflies` / `caterpillars`, or 0 without any.
    """

    def __init__(self, graph: BipartiteGraph, effort: Effort) -> None:
        self._graph, effort = graph, graph._afford("counting", Cost(26, 50, 0, 20), effort)
        with effort.bar("Counting butterflies", "edges", graph.n_edges) as resources:
            found = _core.butterflies(graph._numbered(resources), resources)
        self.butterflies, self.caterpillars, self._at_nodes = found
        self.metamorphosis = 4 * self.butterflies / max(self.caterpillars, 1)

    def summary(self) -> pd.DataFrame:
        """Each overall quantity as a `value`."""
        names = pd.Index(["metamorphosis", "butterflies", "caterpillars"], name="quantity")
        return pd.DataFrame({"value": [float(getattr(self, name)) for name in names]}, names)

    @cached_property
    def by_node(self) -> pd.DataFrame:
        """Each node's `degree` and `metamorphosis`, by side and label.

        An edge's metamorphosis is the share of the caterpillars around it that close, or 0 without
        any. A node's is the mean over its edges.
        """
        sides = {side: self._graph.degrees(side) for side in SIDES}
        degrees = pd.concat(sides, names=["side", "node"])
        return degrees.to_frame().assign(metamorphosis=self._at_nodes)

    @cached_property
    def by_degree(self) -> pd.DataFrame:
        """By side and degree: the `nodes` and their mean `metamorphosis`."""
        sides, degrees = self.by_node.index.get_level_values("side"), self.by_node["degree"]
        groups = self.by_node.reset_index(drop=True).groupby([sides, degrees.to_numpy()])
        table = groups.agg(nodes=("degree", "size"), metamorphosis=("metamorphosis", "mean"))
        return table.rename_axis(["side", "degree"])

    def plot(self) -> Figure:
        """Both sides' degrees and metamorphosis by degree, on log axes. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.triangles import metamorphosis_figure

        sides = {str(side): rows.droplevel("side") for side, rows in self.by_degree.groupby("side")}
        return metamorphosis_figure(sides, f"Metamorphosis {self.metamorphosis:.3f}")

    def __repr__(self) -> str:
        counts = f"metamorphosis {self.metamorphosis:.4f}, {self.butterflies:,} butterflies"
        return f"<BipartiteClustering: {counts}>"
