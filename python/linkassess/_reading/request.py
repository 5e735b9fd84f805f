"""What the caller asked for, and what a reader found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np

from linkassess._arrays import Floats
from linkassess._errors import (
    InputError,
    InputTypeError,
    check_choice,
    check_flag,
    check_real,
    first,
)
from linkassess._graph import AnyGraph, BipartiteGraph, DiGraph, Graph
from linkassess._graph.base import Kind
from linkassess._graph.libraries import Plain
from linkassess._labels import Labels, Nodes
from linkassess._reading.cells import Mask

Column: TypeAlias = str | int
Layout: TypeAlias = Literal["edges", "baskets", "adjacency", "matrix"]

COLUMN_OPTIONS = {"left", "right", "source", "target", "weight"}
# Beyond `sep`, `header`, `sheet` and `encoding`, which all layouts take.
LAYOUT_OPTIONS = {
    "edges": {*COLUMN_OPTIONS, "min_weight"},
    "baskets": set(),
    "adjacency": set(),
    "matrix": {"min_weight", "row_labels"},
}
ONE_MODE_TYPES: dict[str, type[Graph | DiGraph]] = {"undirected": Graph, "directed": DiGraph}


@dataclass(frozen=True)
class Request:
    """The options of `read_bipartite` and `read_graph`."""

    # None takes the kind that the file declares, or else the `usual` one.
    kind: Kind | None = None
    usual: Kind = "bipartite"
    layout: Layout = "edges"
    left: Column | None = None
    right: Column | None = None
    source: Column | None = None
    target: Column | None = None
    weight: Column | None = None
    min_weight: float | None = None
    sep: str | None = None
    header: bool | None = None
    row_labels: bool | None = None
    sheet: Column | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, LAYOUT_OPTIONS)
        self.only(
            f"the layout {self.layout!r}", "sep", "header", "sheet", *LAYOUT_OPTIONS[self.layout]
        )
        for name in [*COLUMN_OPTIONS, "sheet"]:
            if isinstance(value := getattr(self, name), bool) or not isinstance(
                value, str | Integral | None
            ):
                raise InputTypeError(f"{name} must be a name or a position, not {value!r}")
        check_flag("header", self.header)
        check_flag("row_labels", self.row_labels)
        if self.min_weight is not None:
            check_real("min_weight", self.min_weight)

    def only(self, case: str, *allowed: str) -> None:
        for name in [*sorted(COLUMN_OPTIONS), "min_weight", "sep", "header", "row_labels", "sheet"]:
            if getattr(self, name) is not None and name not in allowed:
                raise InputError(f"{name} does not apply to {case}")

    def kind_for(self, name: str, declared: Kind | None) -> Kind:
        """Directions may be dropped or doubled, but sides are never made up or merged."""
        if self.kind is None:
            keeps_usual = declared != "bipartite" and self.usual != "bipartite"
            return self.usual if keeps_usual or declared is None else declared
        if declared == "bipartite" != self.kind:
            raise InputError(f"{name}: this graph has two sides; use read_bipartite (--bipartite)")
        if declared and declared != "bipartite" == self.kind:
            raise InputError(f"{name}: this graph has no sides; use read_graph (--{declared})")
        return self.kind

    def ends(self, kind: Kind) -> dict[str, Column | None]:
        roles = ("left", "right") if kind == "bipartite" else ("source", "target")
        return {role: getattr(self, role) for role in roles}

    def is_edge(self, weights: Floats, error: Callable[[int, str], InputError]) -> Mask:
        """`error` names the weight at a position, and its problem."""
        if (at := first(np.isnan(weights))) is not None:
            raise error(at, "is not a number")
        if self.min_weight is None and (at := first(weights < 0)) is not None:
            raise error(at, "is negative; say with min_weight which weights are edges")
        is_edge: Mask = (weights != 0) & (weights >= (self.min_weight or 0))
        return is_edge


@dataclass(frozen=True)
class Reading:
    """What a file held, and what of it is not in the graph. A graph's `reading` is one.

    Attributes
    ----------
    rows
        The rows of data or, in a format for graphs, the edges that it lists.
    repeats, loops, comments
        Left out.
    light
        The rows or cells whose weight makes no edge.
    totals
        The cells in a matrix's row or column of sums.
    ignored_columns
        By name or, without a header, by position.
    """

    name: str
    format: str
    rows: int
    nodes: int
    edges: int
    repeats: int = 0
    loops: int = 0
    comments: int = 0
    light: int = 0
    totals: int = 0
    ignored_columns: tuple[Column, ...] = ()


@dataclass(frozen=True)
class Found:
    graph: AnyGraph
    rows: int
    # The edges that went into the graph, with their repeats and loops.
    listed: int
    loops: int = 0
    # Further fields of `Reading`.
    left_out: dict[str, int] = field(default_factory=dict)
    ignored_columns: tuple[Column, ...] = ()
    # The names of the columns in use, if a table has any.
    header: list[str] = field(default_factory=list)
    # Whether nothing but habit chose the kind.
    is_assumed: bool = False

    def led_both_ways(self, declared: Kind | None) -> Found:
        """If a file of undirected edges was read as directed."""
        graph = self.graph
        if (declared, graph._kind) == ("undirected", "directed"):
            graph = graph._from_plain(graph._plain()._replace(is_directed=False))
        return replace(self, graph=graph)

    @staticmethod
    def of(kind: Kind, ends: list[Nodes], labels: list[Labels], rows: int) -> Found:
        """`rows` beyond the edges were too light."""
        (sources, targets), light = ends, {"light": rows - len(ends[0])}
        if kind == "bipartite":
            return Found(
                BipartiteGraph((sources, labels[0]), (targets, labels[1])),
                rows,
                len(sources),
                0,
                light,
            )
        graph = ONE_MODE_TYPES[kind](sources, targets, labels[0])
        return Found(graph, rows, len(sources), int(np.count_nonzero(sources == targets)), light)

    @staticmethod
    def of_columns(
        kind: Kind,
        number: Callable[..., tuple[list[Nodes], Labels]],
        ends: list[Any],
        spare: list[Any],
        rows: int,
    ) -> Found:
        """From the labels at each end and some more, which `number` turns into nodes."""
        if kind != "bipartite":
            nodes, labels = number(*ends, *spare)
            return Found.of(kind, nodes[:2], [labels], rows)
        (left, *_), left_labels = number(ends[0], spare[0])
        (right, *_), right_labels = number(ends[1], spare[1])
        return Found.of(kind, [left, right], [left_labels, right_labels], rows)

    @staticmethod
    def of_plain(name: str, kind: Kind, plain: Plain, rows: int) -> Found:
        try:
            graph = ONE_MODE_TYPES.get(kind, BipartiteGraph)._from_plain(plain)
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
        listed, loops = len(plain.sources), int(np.count_nonzero(plain.sources == plain.targets))
        return Found(graph, rows, listed, loops, {"light": max(rows - listed, 0)})
