"""Graphs in which an edge is as likely as the product of the degrees at its ends."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from linkassess import _core
from linkassess._arrays import Counts, Floats, share
from linkassess._errors import InputError, InputTypeError, check_flag, check_type
from linkassess._graph import DiGraph, Graph
from linkassess._graph.base import Cost
from linkassess._labels import Nodes
from linkassess._models.base import Model
from linkassess._models.degrees import amounts, check_fit, node_counts
from linkassess._models.plan import Rows, Weights, weights_between
from linkassess._resources import Effort

# The calibration of reciprocity weighs the pairs among this many points of the nodes.
SAMPLED_NODES, CALIBRATION_STEPS, MOST_BOOST = 300, 30, 16


class _Classes(NamedTuple):
    """Nodes that want the same degrees."""

    # A row for each kind of degree.
    degrees: Floats
    nodes: Counts
    # Each node's class, unless the classes follow one another.
    of_node: Counts | None

    @staticmethod
    def of(counts: ArrayLike | None, **columns: ArrayLike) -> _Classes:
        for name, column in columns.items():
            if isinstance(column, Mapping):
                raise InputTypeError(f"{name} must be a sequence; give the nodes of each as counts")
        degrees = [amounts(name, column) for name, column in columns.items()]
        nodes = (
            np.ones(len(degrees[0]), np.int64) if counts is None else node_counts("counts", counts)
        )
        if any(len(column) != len(nodes) for column in degrees):
            names = ", ".join([*columns, *["counts"] * (counts is not None)])
            raise InputError(f"{names} must have the same length")
        check_fit(
            sum(degrees, np.zeros(len(nodes)))[nodes > 0],
            int(nodes.sum()) - 1,
        )
        if counts is not None:
            return _Classes(np.array(degrees), nodes, None)
        order = np.lexsort(degrees)
        ordered = np.array(degrees)[:, order]
        is_first = np.diff(ordered, prepend=-1).any(axis=0)
        of_node = np.empty(len(order), np.int64)
        of_node[order] = np.cumsum(is_first) - 1
        return _Classes(ordered[:, is_first], np.bincount(of_node), of_node)

    def order(self) -> Nodes | bool:
        if self.of_node is None:
            return False
        narrow = self.of_node.astype(np.min_scalar_type(len(self.nodes)))
        return np.argsort(narrow, kind="stable").astype(np.uint32)

    def stored(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"degrees": self.degrees.tolist(), "nodes": self.nodes.tolist()}
        if self.of_node is not None:
            packed = zlib.compress(self.of_node.astype("<u4").tobytes())
            stored["classes"] = base64.b64encode(packed).decode()
        return stored

    @staticmethod
    def restored(stored: dict[str, Any]) -> tuple[list[Floats], Counts | None]:
        """The columns of degrees, and their counts."""
        nodes, degrees = node_counts("nodes", stored["nodes"]), np.array(stored["degrees"], float)
        if "classes" not in stored:
            return list(degrees), nodes
        try:
            packed = base64.b64decode(stored["classes"])
            classes = np.frombuffer(
                zlib.decompressobj().decompress(packed, 4 * nodes.sum() + 1), "<u4"
            )
            if len(classes) == nodes.sum():
                return list(degrees[:, classes]), None
        except (zlib.error, IndexError):
            pass
        raise ValueError("the classes are damaged")


class ChungLu(Model[Graph]):
    """Undirected graphs in which nodes of degrees a and b are linked with the chance a b / S.

    S sums the wanted degrees, and pairs are independent. Where a b exceeds S the edge is certain,
    so such hubs fall short of their degrees.

    Parameters
    ----------
    degrees
        The wanted degree of each node, in order. They need not be whole.
    counts
        If given, each degree is that of so many nodes in a row.

    Examples
    --------
    >>> ChungLu([50, 5], counts=[100, 9000])
    <ChungLu: 9,100 nodes, about 25,000 edges>
    """

    _graph_type, _shuffles = Graph, False

    def __init__(self, degrees: ArrayLike, *, counts: ArrayLike | None = None) -> None:
        self._classes = classes = _Classes.of(counts, degrees=degrees)
        n_nodes = int(classes.nodes.sum())
        self._sizes, self._draws = (n_nodes, n_nodes), float(classes.degrees[0] @ classes.nodes / 2)

    @classmethod
    def fit(cls, graph: Graph) -> Self:
        """The model in which node i wants the degree of the i-th node of `graph`."""
        check_type("graph", graph, Graph)
        return cls(graph.degrees().to_numpy())._sparing(graph)

    @cached_property
    def _order(self) -> Nodes | bool:
        return self._classes.order()

    def _model(self, key: int) -> Rows:
        (degrees,), nodes, _ = self._classes
        return Rows.of(
            nodes, degrees, Weights("capped", [weights_between(nodes, degrees, degrees)])
        )

    def _parameters(self) -> dict[str, Any]:
        return self._classes.stored()

    @classmethod
    def _restored(cls, parameters: dict[str, Any]) -> Self:
        (degrees,), counts = _Classes.restored(parameters)
        return cls(degrees, counts=counts)


class ReciprocalChungLu(Model[DiGraph]):
    """Directed graphs: an undirected Chung-Lu graph of reciprocal edges, and a directed one.

    A pair that draws a one-way edge in both directions keeps one of them, and a reciprocal edge
    wins over both.

    Parameters
    ----------
    reciprocal, out_degrees, in_degrees
        Each node's wanted reciprocal edges, and its one-way edges out and in.
    counts
        If given, each three degrees are those of so many nodes in a row.
    calibrate
        Whether to scale the two graphs so that they make up for the edges that overlap or that
        would need a chance above 1. That keeps the number of arcs and the reciprocity.
    """

    _graph_type, _shuffles = DiGraph, False

    def __init__(
        self,
        reciprocal: ArrayLike,
        out_degrees: ArrayLike,
        in_degrees: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        calibrate: bool = True,
    ) -> None:
        check_flag("calibrate", calibrate)
        self._classes = classes = _Classes.of(
            counts, reciprocal=reciprocal, out_degrees=out_degrees, in_degrees=in_degrees
        )
        mutual, leaving, entering = classes.degrees @ classes.nodes
        if not np.isclose(leaving, entering):
            sums = f"sum to {leaving:,.12g} but in_degrees to {entering:,.12g}"
            raise InputError(f"out_degrees {sums}; every edge has both ends")
        n_nodes = int(classes.nodes.sum())
        self.calibrate, self._sizes, self._draws = (
            bool(calibrate),
            (n_nodes, n_nodes),
            mutual + leaving,
        )

    @classmethod
    def fit(cls, graph: DiGraph, *, calibrate: bool = True) -> Self:
        """The model in which node i wants the three degrees of the i-th node of `graph`."""
        check_type("graph", graph, DiGraph)
        graph._afford("counting", Cost(2, 120))
        out, into, mutual = _core.Arcs(graph._sorted_edges(), Effort().resources()).degrees()
        return cls(mutual, out, into, calibrate=calibrate)._sparing(graph)

    @cached_property
    def _order(self) -> Nodes | bool:
        return self._classes.order()

    @cached_property
    def _boosts(self) -> tuple[float, float]:
        """The factors on the chances of a reciprocal edge and of a one-way edge."""
        degrees, nodes, _ = self._classes
        if not (self.calibrate and self._draws):
            return 1, 1
        # Hubs lose the most edges, so points fall on nodes by their degrees.
        ends = degrees.sum(axis=0) * nodes
        points = (np.arange(SAMPLED_NODES) + 0.5) / SAMPLED_NODES * ends.sum()
        chosen, hits = np.unique(np.cumsum(ends).searchsorted(points), return_counts=True)
        counts = nodes[chosen] * hits / ends[chosen] * ends.sum() / SAMPLED_NODES
        pairs = np.outer(counts, counts) - np.diag(counts**2 / nodes[chosen])
        mutual, out, into = degrees[:, chosen]
        products = [share(np.outer(a, b), counts @ b) for a, b in [(mutual, mutual), (out, into)]]

        wanted, boosts = np.array([counts @ mutual, counts @ out]), np.ones(2)
        for _ in range(CALIBRATION_STEPS):
            both, one = (
                np.minimum(boost * p, 1) for boost, p in zip(boosts, products, strict=True)
            )
            drawn = [(pairs * both).sum(), (pairs * (1 - both) * one * (1 - one.T / 2)).sum()]
            boosts = np.clip(boosts * share(wanted, drawn), 1, MOST_BOOST)
        return boosts[0], boosts[1]

    def _model(self, key: int) -> Rows:
        (mutual, out, into), nodes, _ = self._classes
        for_mutual, for_one_way = self._boosts
        ways = [weights_between(nodes, for_one_way * a, b) for a, b in [(out, into), (into, out)]]
        both = Weights("mutual", [weights_between(nodes, for_mutual * mutual, mutual)])
        return Rows.of(nodes, 2 * mutual + out + into, both, Weights("one-way", ways))

    def _parameters(self) -> dict[str, Any]:
        return self._classes.stored() | {"calibrate": self.calibrate}

    @classmethod
    def _restored(cls, parameters: dict[str, Any]) -> Self:
        (mutual, out, into), counts = _Classes.restored(parameters)
        return cls(mutual, out, into, counts=counts, calibrate=parameters["calibrate"])
