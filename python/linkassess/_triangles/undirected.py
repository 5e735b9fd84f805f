"""The clustering of an undirected graph, counted or sampled."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._arrays import Counts, Floats, bin_starts, pairs_among, share
from linkassess._errors import InputError, extra
from linkassess._graph import Graph
from linkassess._graph.base import Cost
from linkassess._resources import Effort
from linkassess._triangles.precision import Precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The least degree, the greatest, and the draws.
Bin: TypeAlias = tuple[int, int, int]
# What is equally likely to be drawn.
Weighting: TypeAlias = Literal["wedges", "centres"]

TRIANGLE_COST = Cost(8, 24, 0, 12)
ALL_DEGREES = (0, 2**32 - 1)
# Each sampled quantity has draws of its own.
TRANSITIVITY, AVERAGE, BINS = range(3)

# A graph's degrees, and later an index of its edges, serve all its sampled calls.
_WEDGES: WeakKeyDictionary[Graph, _core.Wedges] = WeakKeyDictionary()


def wedges_of(graph: Graph, effort: Effort) -> _core.Wedges:
    if graph not in _WEDGES:
        effort = graph._afford("sampling", TRIANGLE_COST, effort)
        _WEDGES[graph] = _core.Wedges(graph._sorted_edges(), effort.resources())
    return _WEDGES[graph]


class BinEstimates(NamedTuple):
    clustering: Floats
    triangles: Floats | Counts
    # Of the clustering. That of the triangles is as many times larger as there are wedges.
    margin: Floats


class Clustering(ABC):
    """The triangles of a `Graph`. `clustering` returns it.

    Tables, and a sampled `average`, are worked out when they are first read.

    Attributes
    ----------
    wedges
        The paths of two edges. Always exact.
    triangles
        A whole number, unless it is an estimate.
    transitivity
        The share of wedges that are closed: 3 `triangles` / `wedges`, or 0 without wedges.
    n_wedges, confidence, seed
        If sampled: the wedges drawn for `transitivity`, the chance that an interval holds, and the
        `rng` that repeats the call. Otherwise None.
    """

    triangles: float
    n_wedges: int | None = None
    confidence: float | None = None
    seed: int | None = None

    def __init__(self, degrees: Counts, nodes: Counts) -> None:
        """`nodes` counts those of each of the rising `degrees`."""
        self._degrees, self._nodes = degrees, nodes
        self._wedges = nodes * pairs_among(degrees)
        self.wedges = int(self._wedges.sum())

    @property
    def transitivity(self) -> float:
        return 3 * self.triangles / max(self.wedges, 1)

    @property
    def average(self) -> float:
        """The mean over all nodes of their share of closed wedges. A node with none counts 0."""
        return self.average_of_centres * self._share_of_centres

    @property
    def average_of_centres(self) -> float:
        """The same mean over only the nodes of degree 2 or more."""
        return self._average_of_centres[0]

    def summary(self) -> pd.DataFrame:
        """Each overall quantity as a `value`, in an interval from `low` to `high`."""
        margin, centres = self._average_of_centres[1], self._share_of_centres
        # Each is a share of some whole, and so is its margin.
        rows = {
            "transitivity": (self._margin, 1),
            "average": (margin, centres),
            "average_of_centres": (margin, 1),
            "triangles": (self._margin, self.wedges / 3),
            "wedges": (0, self.wedges),
        }
        margins, wholes = np.array(list(rows.values()), float).T
        values = np.array([getattr(self, name) for name in rows], float)
        return pd.DataFrame(
            {"value": values, **interval(values, margins * wholes, wholes)},
            pd.Index(rows, name="quantity"),
        )

    @cached_property
    def by_degree(self) -> pd.DataFrame:
        """For each degree that occurs: `nodes`, their `wedges`, their `clustering` from `low` to
        `high`, and the `triangles` with such a node, from `triangles_low` to `triangles_high`."""
        return self._table(self._degrees, self._degrees).drop(columns="up_to")

    @cached_property
    def by_bin(self) -> pd.DataFrame:
        """The same for degrees 0, 1, 2 `up_to` 3, 4 up to 7, and so on. A bin's clustering is the
        share of its wedges that are closed."""
        starts = np.unique(bin_starts(self._degrees))
        return self._table(starts, np.maximum(2 * starts - 1, 0))

    @property
    @abstractmethod
    def by_node(self) -> pd.DataFrame:
        """Each node's `degree`, `triangles` and `clustering`, by label. Not if sampled."""

    def plot(self) -> Figure:
        """The degree distribution and clustering by degree, on log axes. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.triangles import clustering_figure

        title = f"Transitivity {self.transitivity:.3f}, average clustering {self.average:.3f}"
        return clustering_figure(
            self._nodes_by_degree(), self._exact_by_degree(), self.by_bin, title
        )

    def __repr__(self) -> str:
        margin = f" ± {self._margin:.2g}" if self._margin else ""
        triangles = f"{'about ' * bool(margin)}{self.triangles:,.0f} triangles"
        return f"<Clustering: transitivity {self.transitivity:.4f}{margin}, {triangles}>"

    _margin = 0.0

    @property
    def _share_of_centres(self) -> float:
        return int(self._nodes[self._degrees >= 2].sum()) / max(int(self._nodes.sum()), 1)

    def _mean_over_centres(self, by_degree: Floats) -> float:
        return float(by_degree @ self._nodes / max(self._nodes[self._degrees >= 2].sum(), 1))

    def _in_bins(self, by_degree: Counts, starts: Counts) -> Counts:
        sums: Counts = np.add.reduceat(by_degree, self._degrees.searchsorted(starts))
        return sums

    def _table(self, starts: Counts, ends: Counts) -> pd.DataFrame:
        wedges = self._in_bins(self._wedges, starts)
        clustering, triangles, margin = self._estimates(starts, ends, wedges)
        touching = interval(triangles, margin * wedges, wedges)
        columns = {
            "up_to": ends,
            "nodes": self._in_bins(self._nodes, starts),
            "wedges": wedges,
            "clustering": clustering,
            **interval(clustering, margin, 1),
            "triangles": triangles,
            **{f"triangles_{end}": bound for end, bound in touching.items()},
        }
        return pd.DataFrame(columns, pd.Index(starts, name="degree"))

    def _nodes_by_degree(self) -> pd.Series[int]:
        return pd.Series(self._nodes, self._degrees)

    def _exact_by_degree(self) -> pd.Series[float] | None:
        return None

    @cached_property
    @abstractmethod
    def _average_of_centres(self) -> tuple[float, float]:
        """With its margin."""

    @abstractmethod
    def _estimates(self, starts: Counts, ends: Counts, wedges: Counts) -> BinEstimates: ...


def interval(
    value: Floats | Counts, margin: Floats, most: Floats | Counts | int
) -> dict[str, Floats]:
    return {"low": np.maximum(value - margin, 0), "high": np.minimum(value + margin, most)}


class CountedClustering(Clustering):
    def __init__(self, graph: Graph, effort: Effort) -> None:
        effort = graph._afford("counting", TRIANGLE_COST, effort)
        with effort.bar("Counting triangles", "edges", graph.n_edges) as resources:
            classes, self._at_nodes = _core.triangles_at_nodes(graph._sorted_edges(), resources)
        degrees, nodes, self._closed = classes.T
        super().__init__(degrees, nodes)
        self._graph, self._effort = graph, effort
        self.triangles = int(self._closed.sum()) // 3

    @cached_property
    def by_node(self) -> pd.DataFrame:
        degrees, triangles = self._graph.degrees(), self._at_nodes.astype(np.int64)
        clustering = share(triangles, pairs_among(np.asarray(degrees)))
        return degrees.to_frame().assign(triangles=triangles, clustering=clustering)

    def _exact_by_degree(self) -> pd.Series[float]:
        return pd.Series(share(self._closed, self._wedges), self._degrees)

    def _exact_by_bin(self) -> pd.Series[float]:
        """Without the second walk that a whole table takes."""
        starts = np.unique(bin_starts(self._degrees))
        return pd.Series(
            share(*(self._in_bins(n, starts) for n in (self._closed, self._wedges))), starts
        )

    @cached_property
    def _average_of_centres(self) -> tuple[float, float]:
        return self._mean_over_centres(share(self._closed, self._wedges)), 0

    def _estimates(self, starts: Counts, ends: Counts, wedges: Counts) -> BinEstimates:
        with self._effort.bar("Binning triangles", "edges", self._graph.n_edges) as resources:
            edges = self._graph._sorted_edges()
            triangles = np.array(_core.triangles_touching(edges, starts.tolist(), resources), int)
        clustering = share(self._in_bins(self._closed, starts), wedges)
        return BinEstimates(clustering, triangles, np.zeros(len(starts)))


class WedgeSampler(Protocol):
    def classes(self) -> Counts:
        """A row of (degree, nodes) for each degree, rising."""

    def closed(self, bins: list[Bin], by: Weighting, key: int) -> Counts:
        """For each bin, the drawn wedges that close into a triangle with 1, 2 and 3 nodes in it."""


class GraphWedges(NamedTuple):
    graph: Graph
    effort: Effort

    def classes(self) -> Counts:
        return wedges_of(*self).classes()

    def closed(self, bins: list[Bin], by: Weighting, key: int) -> Counts:
        with self.effort.bar("Sampling", "wedges", sum(draws for *_, draws in bins)) as resources:
            closed = wedges_of(*self).closed(self.graph._sorted_edges(), bins, by, key, resources)
        return closed.astype(np.int64)


class SampledClustering(Clustering):
    def __init__(self, sampler: WedgeSampler, precision: Precision) -> None:
        super().__init__(*sampler.classes().T)
        self._sampler, self._precision = sampler, precision
        self.confidence, self.seed = precision.confidence, precision.seed
        self.n_wedges = draws = min(precision.draws(), self.wedges)
        closed = int(self._closed([(*ALL_DEGREES, draws)], "wedges", TRANSITIVITY).sum())
        self.triangles = closed * self.wedges / max(3 * draws, 1)
        self._margin = precision.margin(draws) if draws < self.wedges else 0

    @property
    def by_node(self) -> pd.DataFrame:
        raise InputError("a sample says nothing of single nodes; leave out error and n_wedges")

    @cached_property
    def _average_of_centres(self) -> tuple[float, float]:
        draws = self._precision.draws()
        if draws >= self.wedges:
            exact = self._estimates(self._degrees, self._degrees, self._wedges)
            return self._mean_over_centres(exact.clustering), 0
        closed = int(self._closed([(*ALL_DEGREES, draws)], "centres", AVERAGE).sum())
        return closed / draws, self._precision.margin(draws)

    def _estimates(self, starts: Counts, ends: Counts, wedges: Counts) -> BinEstimates:
        # Each bin has two intervals: of its clustering and of its triangles.
        estimates = 2 * int(np.count_nonzero(wedges))
        most = self._precision.draws(estimates)
        draws = np.minimum(wedges, most)
        bins = list(zip(starts.tolist(), ends.tolist(), draws.tolist(), strict=True))
        closed = self._closed(bins, "wedges", BINS)
        # A triangle with j nodes in a bin closes j of its wedges.
        triangles = (closed / [1, 2, 3]).sum(axis=1) * share(wedges, draws)
        margin = np.where(draws < wedges, self._precision.margin(most, estimates), 0)
        return BinEstimates(share(closed.sum(axis=1), draws), triangles, margin)

    def _closed(self, bins: list[Bin], by: Weighting, purpose: int) -> Counts:
        return self._sampler.closed(bins, by, self._precision.key(purpose))
