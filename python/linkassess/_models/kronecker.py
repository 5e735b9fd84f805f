"""Stochastic Kronecker graphs, also known as R-MAT."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from linkassess._arrays import Floats
from linkassess._errors import InputError, check_count, check_flag, check_real, check_type
from linkassess._graph import DiGraph, Graph
from linkassess._models.base import Model
from linkassess._models.degrees import amounts
from linkassess._models.plan import Levels

GRAPH500 = (0.57, 0.19, 0.19, 0.05)
MAX_SCALE = 30


class Kronecker(Model[Any]):
    """Graphs on 2 ** `scale` nodes, whose edges each pick a quadrant of the matrix at every level.

    Loops and repeats are dropped, so there are fewer edges than draws. The defaults are Graph500's.

    Parameters
    ----------
    edge_factor
        The draws for each node.
    initiator
        The chances of the top left, top right, bottom left and bottom right quadrant.
    noise
        Each level moves up to this much, either way, from the diagonal to each other quadrant.
        0.1 smooths the waves out of the degree distribution.
    directed
        Whether to generate a `DiGraph` in place of a `Graph`.

    Examples
    --------
    >>> Kronecker(scale=16)
    <Kronecker: 65,536 nodes, about 909,565 edges>
    """

    def __init__(
        self,
        scale: int,
        *,
        edge_factor: float = 16,
        initiator: ArrayLike = GRAPH500,
        noise: float = 0,
        directed: bool = False,
    ) -> None:
        self.scale = check_count("scale", scale, least=1, most=MAX_SCALE)
        self.edge_factor = check_real("edge_factor", edge_factor, least=0)
        chances = amounts("initiator", np.ravel(np.array(initiator, object)), most=1)
        if len(chances) != 4 or not math.isclose(chances.sum(), 1, abs_tol=1e-6):
            raise InputError(
                f"initiator must be four chances that sum to 1, not {chances.tolist()}"
            )
        a, b, c, d = self.initiator = tuple(chances.tolist())
        self.noise = check_real("noise", noise, least=0, most=min(b, c, (a + d) / 2))
        check_flag("directed", directed)
        self.directed, self._graph_type = bool(directed), DiGraph if directed else Graph

        nodes = 2**self.scale
        self._sizes, self._draws = (nodes, nodes), self.edge_factor * nodes
        if self._draws > (pairs := nodes * (nodes - 1) // (1 if directed else 2)):
            raise InputError(
                f"{self._draws:,.12g} edges do not fit among {nodes:,} nodes, which have {pairs:,} "
                "pairs; lower edge_factor"
            )

    @classmethod
    def fit(
        cls, graph: Graph | DiGraph, *, initiator: ArrayLike = GRAPH500, noise: float = 0
    ) -> Self:
        """The model of the size of `graph`: room for its nodes, and draws enough for its edges.

        The initiator is not estimated.
        """
        from scipy.optimize import brentq

        check_type("graph", graph, Graph | DiGraph)
        scale = max(graph.n_nodes - 1, 1).bit_length()
        options: dict[str, Any] = {
            "initiator": initiator,
            "noise": noise,
            "directed": isinstance(graph, DiGraph),
        }
        expected = cls(scale, edge_factor=0, **options)._distinct_edges
        draws = 2**scale * (2**scale - 1) / (1 if options["directed"] else 2)
        if expected(draws) < graph.n_edges:
            raise InputError("the graph is too dense for a Kronecker graph with this initiator")
        draws = brentq(lambda draws: expected(draws) - graph.n_edges, 0, draws)
        return cls(scale, edge_factor=draws / 2**scale, **options)._sparing(graph)

    @cached_property
    def _cells_by_chance(self) -> tuple[Floats, Floats]:
        """Without noise. A cell's chance follows from how often its path takes each quadrant."""
        ways = [
            (*three, self.scale - sum(three)) for three in product(range(self.scale + 1), repeat=3)
        ]
        taken = np.array([way for way in ways if way[3] >= 0 and way[1] + way[2]])
        factorials = np.cumprod([1.0, *range(1, self.scale + 1)])
        cells = factorials[-1] / factorials[taken].prod(axis=1)
        chances = np.power(self.initiator, taken).prod(axis=1)
        if not self.directed:
            cells, chances = (
                cells / 2,
                chances + np.power(self.initiator, taken[:, [0, 2, 1, 3]]).prod(axis=1),
            )
        return cells, chances

    def _distinct_edges(self, draws: float) -> float:
        cells, chances = self._cells_by_chance
        return float(cells @ -np.expm1(-draws * chances))

    def _n_edges(self) -> float:
        return self._distinct_edges(self._draws)

    def _model(self, key: int) -> Levels:
        a, _, _, d = self.initiator
        shifts = np.random.default_rng(key).uniform(-self.noise, self.noise, (self.scale, 1))
        levels = self.initiator + shifts * [-2 * a / (a + d or 1), 1, 1, -2 * d / (a + d or 1)]
        return Levels((levels.clip(0) / sum(self.initiator)).tolist())

    def _parameters(self) -> dict[str, Any]:
        names = ("scale", "edge_factor", "initiator", "noise", "directed")
        return {name: getattr(self, name) for name in names}
