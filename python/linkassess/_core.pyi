"""The Rust core. Nodes are numbers here; `rust/core/src/assess/mod.rs` defines pools and cells."""

from collections.abc import Callable, Sequence
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from linkassess._links.schedule import Schedule
from linkassess._links.tally import Tally
from linkassess._models.plan import Plan

__all__ = [
    "LEFT_OUT",
    "MAX_ENTRIES",
    "MAX_NODES",
    "VERSION",
    "Arcs",
    "Generator",
    "Graph",
    "Observed",
    "Ordered",
    "Pilot",
    "Ranking",
    "Resources",
    "Sampler",
    "Samples",
    "WedgeLottery",
    "Wedges",
    "butterflies",
    "distances",
    "instruction_sets",
    "integer_rows",
    "parse_graphml",
    "prune",
    "sorted_edges",
    "triangles_at_nodes",
    "triangles_touching",
]

_U32: TypeAlias = NDArray[np.uint32]
_U64: TypeAlias = NDArray[np.uint64]
_I64: TypeAlias = NDArray[np.int64]
# The number of nodes of a one-mode graph, and its sorted sources and targets.
_Edges: TypeAlias = tuple[int, _U32, _U32]
# Some cells' numbers, pools, counts and pairs.
_Cells: TypeAlias = tuple[_U64, _U64, _U32, _U64]
# Pairs, their co-occurrences and their scores.
_Scored: TypeAlias = tuple[_U32, NDArray[np.int64], NDArray[np.float64]]

MAX_ENTRIES: int
LEFT_OUT: int
MAX_NODES: int
VERSION: str

def instruction_sets() -> list[str]:
    """The sets that this processor runs, fastest first."""

@final
class Resources:
    """What a call may use: all cores unless told. `on_progress` gets the work just done."""

    def __new__(
        cls,
        workers: int | None,
        instruction_set: str,
        on_progress: Callable[[int], object] | None,
    ) -> Self: ...
    @property
    def workers(self) -> int: ...

def sorted_edges(
    kind: str, sizes: Sequence[int], ends: Sequence[_U32], resources: Resources
) -> tuple[_U32, _U32]:
    """Without repeats or loops. An undirected edge gets its lower node first."""

@final
class Graph:
    def __new__(
        cls, kind: str, sizes: Sequence[int], ends: Sequence[_U32], resources: Resources
    ) -> Self:
        """From the number of nodes on each side, and the left and right end of each edge."""

    def by_degree(self, resources: Resources) -> Graph:
        """The same graph, with its nodes numbered by falling degree."""

    def degrees(self) -> list[NDArray[np.int64]]:
        """Those of the left side and of the right: out and in, if directed."""

    def is_mixed(self) -> bool:
        """Whether an assessment's global chain has bit rows for hubs, and lists for the rest."""

    def shares_chains(self) -> bool:
        """Whether several threads then work on each chain."""

    def is_rigid(self) -> bool:
        """Whether no switch or trade can change it."""

@final
class Pilot:
    def __new__(
        cls,
        graph: Graph,
        method: str,
        sides: Sequence[str],
        alike: Sequence[Sequence[int]],
        key: int,
        chains: int,
        resources: Resources,
    ) -> Self:
        """Watch `sides` of a graph `by_degree`, and last the pairs in each group of `alike`."""

    def names(self) -> list[tuple[str, str]]:
        """The side and the kind of each statistic."""

    def origin(self) -> _U64:
        """The statistics of the input."""

    def extend(self, rounds: int, resources: Resources) -> _U64:
        """For each chain, the statistics after each of an even number of further rounds."""

@final
class Samples:
    def __new__(
        cls,
        graph: Graph,
        method: str,
        key: int,
        burn_in: int,
        spacing: int,
        samples: int,
        resources: Resources,
    ) -> Self: ...
    def draw(self, resources: Resources) -> list[tuple[_U32 | None, _U32]]:
        """The sorted ends of the next few samples. Sources that equal the input's are None."""

@final
class Ordered:
    def __new__(cls, graph: Graph, resources: Resources) -> Self:
        """Lay a bipartite or undirected graph out for counting the pairs of its left side."""

    def graph(self) -> Graph:
        """The input `by_degree`."""

    def n_degrees(self) -> int:
        """The different degrees on the left."""

    def most_partners(self, each: int) -> int:
        """A bound on the partners that all nodes have, if none counts more than `each`."""

    def ranking(self, measure: str) -> Ranking: ...

@final
class Ranking:
    """Pairs by a score, of which more is better. Ties go by the nodes' numbers."""

    def top(self, limit: int, resources: Resources) -> _Scored:
        """The best co-occurring pairs."""

    def neighbors(self, nodes: _U32, limit: int, resources: Resources) -> _Scored:
        """The best co-occurring pairs of each node in turn, with that node first."""

    def score(self, pairs: _U32, resources: Resources) -> _Scored: ...
    def standings(self, pairs: _U32, resources: Resources) -> list[_U64]:
        """For each pair, how many rivals are above it and tied with it, itself included.

        The rivals are first all pairs with a node from `pairs`, then those of each of its nodes.
        """

@final
class Observed:
    def __new__(cls, input: Ordered, resources: Resources) -> Self: ...
    def n_cooccurring(self) -> int: ...
    def sizes(self) -> tuple[int, int]:
        """The numbers of pools and of cells."""

    def cells_by_class(self) -> list[int]:
        """For each class, the cells in its pools with itself and the classes before it."""

    def cells(self, start: int, stop: int) -> _Cells:
        """Those that have a pair, of the classes from `start` to `stop`."""

    def ranking(self, scores: NDArray[np.float64]) -> Ranking:
        """By a score for each cell."""

    def best_pairs(
        self, ranks: _U32, start: int, stop: int, limit: int, resources: Resources
    ) -> tuple[_U32, _Cells]:
        """The first `limit` pairs by the rank of their cell, and their cells.

        The greatest `uint32` leaves a cell out. A pair takes part if its later node, in the order
        of falling degree, is at a position from `start` to `stop`.
        """

    def cells_of_counted(self, pairs: _U32, counts: NDArray[np.int64]) -> _Cells: ...
    def cells_of(self, pairs: _U32, resources: Resources) -> _Cells:
        """The cell of each pair of different nodes."""

@final
class Sampler:
    def __new__(cls, observed: Observed, schedule: Schedule, resources: Resources) -> Self: ...
    def lanes(self, resources: Resources) -> int:
        """How many batches run at once."""

    def most_draws(self) -> int:
        """No pool gets more draws from a sample."""

    def add(self, start: int, stop: int, tally: Tally, resources: Resources) -> None:
        """Add samples `start` to `stop`. `start` must begin a batch. A failure spoils `tally`."""

    def histogram(
        self, pair: tuple[int, int], samples: int, resources: Resources
    ) -> dict[int, int]:
        """The draws of each count in the pool of `pair`, over the first `samples` samples."""

def triangles_at_nodes(edges: _Edges, resources: Resources) -> tuple[_I64, _U64]:
    """A row of (degree, nodes, closed wedges) for each degree, rising; each node's triangles."""

def triangles_touching(edges: _Edges, bounds: Sequence[int], resources: Resources) -> list[int]:
    """For the bins of degrees that begin at `bounds`, the triangles with a node in each."""

def butterflies(graph: Graph, resources: Resources) -> tuple[int, int, NDArray[np.float64]]:
    """The butterflies, the caterpillars, and the metamorphosis of each node, left ones first."""

@final
class Wedges:
    """Samples an undirected graph. Every call needs the same `edges`."""

    def __new__(cls, edges: _Edges, resources: Resources) -> Self: ...
    def classes(self) -> _I64:
        """A row of (degree, nodes) for each degree, rising."""

    def closed(
        self,
        edges: _Edges,
        bins: Sequence[tuple[int, int, int]],
        weighting: str,
        key: int,
        resources: Resources,
    ) -> _U64:
        """For each (least degree, most, draws): the closed wedges with 1, 2 and 3 nodes in it."""

    def triangles(self, edges: _Edges, wanted: int, key: int, resources: Resources) -> _U32: ...

@final
class WedgeLottery:
    """The draws of `Wedges.closed`, from no more than `Wedges.classes`."""

    def __new__(
        cls, classes: _I64, bins: Sequence[tuple[int, int, int]], weighting: str, key: int
    ) -> Self: ...
    def units(self) -> int: ...
    def draw(self, start: int, stop: int) -> _U32:
        """A row for each wedge of these units: its bin, the rank of its centre by falling degree,
        and two places among the neighbours of that."""

@final
class Arcs:
    """An edge's reach is 1 if it leads out, 2 if in, and 3 if both. Calls need the same `edges`."""

    def __new__(cls, edges: _Edges, resources: Resources) -> Self: ...
    def degrees(self) -> list[_I64]:
        """Each node's edges of each reach."""

    def triangles(self, edges: _Edges, resources: Resources) -> list[int]:
        """By the reach from a to b, a to c and b to c, as digits in base 4."""

    def closings(
        self,
        edges: _Edges,
        kinds: Sequence[tuple[tuple[int, int], int]],
        key: int,
        resources: Resources,
    ) -> list[list[int]]:
        """For each (reach to b and to c, draws): the wedges by the reach from b to c, 0 if open."""

def distances(graph: Graph, sources: Sequence[int], resources: Resources) -> list[int]:
    """How many pairs of a source and another node lie at each distance, from 1 on."""

@final
class Generator:
    def __new__(cls, plan: Plan) -> Self: ...
    def units(self) -> int:
        """The graph's independent parts. No edge is in two of them."""

    def edges(self, start: int, stop: int, resources: Resources) -> tuple[_U32, _U32]:
        """The sorted sources and targets in the units from `start` to `stop`."""

    def names(self, start: int, stop: int, resources: Resources) -> _U32:
        """The number in the graph of each of the model's nodes from `start` to `stop`."""

def prune(nodes: int, spare: _U32, ends: Sequence[_U32], resources: Resources) -> _U32:
    """Drop the `spare` nodes with no edge, renumber `ends` in place, and list the nodes left."""

def integer_rows(
    text: bytes, start: int, separator: int, width: int, resources: Resources
) -> list[NDArray[np.int64]] | None:
    """The cells from `start` on, in parts, if all lines are `width` plain integers from 0."""

# The offsets and the bytes of an Arrow array of large strings.
_Texts: TypeAlias = tuple[NDArray[np.int64], NDArray[np.uint8]]

def parse_graphml(
    xml: str, wanted: Sequence[Sequence[str]], resources: Resources
) -> tuple[_Texts, list[dict[str, tuple[_Texts, bool]]], _U32, NDArray[np.bool_], bool, list[str]]:
    """The ids; of nodes and of edges, the `wanted` attributes, and whether all have one; the ends
    of the edges; which are directed, and whether by default; and all declared attributes.

    A ValueError has the problem and its line.
    """
