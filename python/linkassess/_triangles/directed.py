"""The six types of directed wedge, and the seven types of triangle that they close into."""

from __future__ import annotations

from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from linkassess import _core
from linkassess._arrays import Counts, Floats, pairs_among, share
from linkassess._errors import extra
from linkassess._graph import DiGraph
from linkassess._graph.base import Cost
from linkassess._resources import Effort
from linkassess._triangles.precision import Precision
from linkassess._triangles.undirected import interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# An edge's reach, as seen from one of its ends, and from the other.
OUT, IN, MUTUAL = REACHES = (1, 2, 3)
REVERSED = {OUT: IN, IN: OUT, MUTUAL: MUTUAL}

# The reach of both edges from the centre.
WEDGES = {
    "out": (OUT, OUT),
    "path": (OUT, IN),
    "in": (IN, IN),
    "recip-in": (IN, MUTUAL),
    "recip-out": (OUT, MUTUAL),
    "recip-tot": (MUTUAL, MUTUAL),
}
# The code in the triad census, and the wedges at the three corners.
TRIANGLES = {
    "trans": ("030T", ["out", "path", "in"]),
    "cycle": ("030C", ["path", "path", "path"]),
    "out-recip": ("120D", ["out", "recip-in", "recip-in"]),
    "path-recip": ("120C", ["path", "recip-in", "recip-out"]),
    "in-recip": ("120U", ["in", "recip-out", "recip-out"]),
    "2-recip": ("210", ["recip-in", "recip-out", "recip-tot"]),
    "3-recip": ("300", ["recip-tot", "recip-tot", "recip-tot"]),
}
# How many wedges of each type (rows) a triangle of each type holds.
CORNERS = np.array([[held.count(wedge) for _, held in TRIANGLES.values()] for wedge in WEDGES])


def _wedge_type(ab: int, ac: int) -> int:
    return list(WEDGES.values()).index((min(ab, ac), max(ab, ac)))


def _triangle_type(ab: int, ac: int, bc: int) -> int:
    corners = [(ab, ac), (REVERSED[ab], bc), (REVERSED[ac], REVERSED[bc])]
    held = np.bincount([_wedge_type(*reaches) for reaches in corners], minlength=len(WEDGES))
    return int((held == CORNERS.T).all(axis=1).argmax())


# By the reach of the edges from a to b, a to c and b to c.
TRIANGLE_TYPES = {reaches: _triangle_type(*reaches) for reaches in product(REACHES, repeat=3)}


class DirectedTriangles:
    """The triangles of a `DiGraph`, by type. `directed_triangles` returns it.

    Two nodes with an arc each way have one *reciprocal* edge. The null model keeps who is linked to
    whom, and draws which edges are reciprocal and where the others point.

    Attributes
    ----------
    reciprocity
        The share of arcs whose reverse exists.
    confidence, seed
        If sampled: the chance that all intervals hold, and the `rng` that repeats the call.
    """

    def __init__(self, graph: DiGraph, effort: Effort, precision: Precision | None) -> None:
        edges, effort = graph._sorted_edges(), graph._afford("counting", Cost(12, 90, 0, 8), effort)
        arcs = _core.Arcs(edges, effort.resources())
        self._degrees = dict(zip(REACHES, arcs.degrees(), strict=True))
        mutual_arcs = int(self._degrees[MUTUAL].sum())
        self._linked_pairs = graph.n_edges - mutual_arcs // 2
        self.reciprocity = mutual_arcs / max(graph.n_edges, 1)
        self.confidence = precision.confidence if precision else None
        self.seed = precision.seed if precision else None

        self._triangles: Counts | Floats = np.zeros(len(TRIANGLES), int)
        self._margins = np.zeros(len(TRIANGLES))
        if precision is None:
            with effort.bar("Counting triangles", "edges", self._linked_pairs) as resources:
                counts = arcs.triangles(edges, resources)
            for (ab, ac, bc), kind in TRIANGLE_TYPES.items():
                self._triangles[kind] += counts[16 * ab + 4 * ac + bc]
            return

        most = precision.draws(len(TRIANGLES))
        used = np.unique(self._witnesses)
        draws = np.minimum(self._wedges, most)
        kinds = [(list(WEDGES.values())[wedge], int(draws[wedge])) for wedge in used]
        with effort.bar("Sampling", "wedges", int(draws[used].sum())) as resources:
            closings = arcs.closings(edges, kinds, precision.key(), resources)
        closed = np.zeros(CORNERS.shape)
        for wedge, ((ab, ac), _), counts in zip(used, kinds, closings, strict=True):
            for bc in REACHES:
                closed[wedge, TRIANGLE_TYPES[ab, ac, bc]] += counts[bc]
        seen, draws = closed[self._witnesses, range(len(TRIANGLES))], draws[self._witnesses]
        self._triangles = share(seen * self._most_triangles, draws)
        is_sampled = draws < self._wedges[self._witnesses]
        self._margins = is_sampled * precision.margin(most, len(TRIANGLES)) * self._most_triangles

    @property
    def wedges(self) -> pd.Series[int]:
        """The wedges of each type. Always exact."""
        return pd.Series(self._wedges, pd.Index(WEDGES, name="wedge"), name="wedges")

    @property
    def triangles(self) -> pd.Series[float]:
        """The triangles of each type: whole numbers, unless they are estimates."""
        return self._by_triangle(self._triangles, "triangles")

    @property
    def null_triangles(self) -> pd.Series[float]:
        """The triangles of each type that random directions would give, on average."""
        chances = [np.prod([self._chances[r] for r in reaches]) for reaches in TRIANGLE_TYPES]
        shares = np.bincount(list(TRIANGLE_TYPES.values()), chances)
        return self._by_triangle(shares * self._triangles.sum(), "null_triangles")

    @property
    def closure(self) -> pd.DataFrame:
        """The share of the wedges of each type (rows) that close into each type of triangle."""
        return self._closure(self.triangles, self._wedges)

    @property
    def null_closure(self) -> pd.DataFrame:
        """The same with random directions. Each row sums to the undirected transitivity."""
        shares = [self._chances[a] * self._chances[b] * (1 + (a != b)) for a, b in WEDGES.values()]
        return self._closure(self.null_triangles, np.multiply(shares, self._wedges.sum()))

    @property
    def by_degree(self) -> pd.DataFrame:
        """How many nodes have so many one-way edges `in` and `out`, and `reciprocal` ones."""
        reaches = {"in": IN, "out": OUT, "reciprocal": MUTUAL}
        counts = {name: pd.Series(self._degrees[r]).value_counts() for name, r in reaches.items()}
        return pd.DataFrame(counts).fillna(0).astype(np.int64).sort_index().rename_axis("degree")

    def summary(self) -> pd.DataFrame:
        """For each type: its `triad` code, its `triangles` from `low` to `high`, and the `null`."""
        columns = {
            "triad": [code for code, _ in TRIANGLES.values()],
            "triangles": self.triangles,
            **interval(self._triangles, self._margins, self._most_triangles),
            "null": self.null_triangles,
        }
        return pd.DataFrame(columns)

    def plot(self) -> Figure:
        """The degree distributions, and closure beside its null. Needs Matplotlib."""
        with extra("plot"):
            from linkassess._plots.triangles import closure_figure

        return closure_figure(self)

    def __repr__(self) -> str:
        triangles = f"{'about ' * bool(self._margins.any())}{self._triangles.sum():,.0f} triangles"
        return f"<DirectedTriangles: reciprocity {self.reciprocity:.4f}, {triangles}>"

    @cached_property
    def _wedges(self) -> Counts:
        degrees = self._degrees
        return np.array(
            [
                pairs_among(degrees[a]).sum() if a == b else degrees[a] @ degrees[b]
                for a, b in WEDGES.values()
            ]
        )

    @cached_property
    def _room(self) -> Floats:
        """How many triangles of each type the wedges of each type leave room for."""
        return np.where(CORNERS > 0, self._wedges[:, None] / np.maximum(CORNERS, 1), np.inf)

    @property
    def _witnesses(self) -> Counts:
        """For each type of triangle, the type of wedge that estimates it with the least error."""
        witnesses: Counts = self._room.argmin(axis=0)
        return witnesses

    @property
    def _most_triangles(self) -> Floats:
        most: Floats = self._room.min(axis=0)
        return most

    @cached_property
    def _chances(self) -> dict[int, float]:
        mutual = float(self._degrees[MUTUAL].sum()) / 2 / max(self._linked_pairs, 1)
        return {OUT: (1 - mutual) / 2, IN: (1 - mutual) / 2, MUTUAL: mutual}

    def _by_triangle(self, values: Counts | Floats, name: str) -> pd.Series[float]:
        return pd.Series(values, pd.Index(TRIANGLES, name="triangle"), name=name)

    def _closure(self, triangles: pd.Series[float], wedges: Counts | Floats) -> pd.DataFrame:
        closure = share(CORNERS * triangles.to_numpy(), wedges[:, None])
        return pd.DataFrame(closure, self.wedges.index, triangles.index)
