"""What the three kinds of graph share: sorted edges between numbered nodes, and their labels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    TypeAlias,
    cast,
    get_args,
)

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._arrays import starts_of
from linkassess._errors import check_count
from linkassess._files import Destination
from linkassess._graph import libraries
from linkassess._graph.libraries import Plain
from linkassess._labels import Labels, Nodes
from linkassess._memory import afforded, check_memory
from linkassess._resources import Effort

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from linkassess._reading import Reading


Kind: TypeAlias = Literal["bipartite", "directed", "undirected"]
KINDS = get_args(Kind)

EDGES_A_TABLE = 2**20
# Searching for one source takes as long as a pass over so many edges.
EDGES_A_SEARCH = 200
BYTES_TO_SORT = 17
SMALLER_GRAPH = "use a smaller graph, or a machine with more"


class Cost(NamedTuple):
    """About the bytes that a job takes for each edge and each node, and again for each worker."""

    edge: int
    node: int
    worker_edge: int = 0
    worker_node: int = 0


def check_nodes(count: int, bytes_each: int = 0) -> None:
    check_count("the number of nodes", count, least=0, most=_core.MAX_NODES)
    check_memory(f"listing {count:,} nodes", bytes_each * count, SMALLER_GRAPH)


class LabelledGraph(ABC):
    _kind: ClassVar[Kind]
    reading: Reading | None = None
    """What the file held, if the graph was read from one."""
    # That file, which no output may replace.
    _origin: Path | None = None

    def __init__(self, ends: tuple[Nodes, Nodes], labels: tuple[Labels, Labels]) -> None:
        """The nodes at the two ends of each edge, and the labels of the nodes at either end."""
        check_nodes(max(map(len, labels)))
        check_count("the number of edges", len(ends[0]), least=0, most=self._most_edges())
        check_memory(f"sorting {len(ends[0]):,} edges", BYTES_TO_SORT * len(ends[0]), SMALLER_GRAPH)
        sizes, contiguous = list(map(len, labels)), list(map(np.ascontiguousarray, ends))
        self._ends = _core.sorted_edges(self._kind, sizes, contiguous, Effort().resources())
        self._labels = labels

    @property
    def n_edges(self) -> int:
        return len(self._ends[0])

    def edges(self) -> pd.DataFrame:
        """One row for each edge, with its labels as `source` (left) and `target` (right)."""
        self._afford("listing", Cost(40, 0))
        return self._edge_table(slice(None))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """`edges` for Arrow, polars and the like: ``pyarrow.table(graph)``."""
        import pyarrow as pa

        return pa.Table.from_pandas(self.edges(), preserve_index=False).__arrow_c_stream__(
            requested_schema
        )

    def write(self, path: Destination, *, layout: Literal["edges", "matrix"] = "edges") -> None:
        """Write the graph in the format that the name ends in, whole or not at all.

        That is ``.csv``, ``.tsv``, ``.txt``, ``.xlsx``, ``.parquet``, ``.graphml``, ``.net``,
        ``.mtx`` or ``.konect``, perhaps followed by ``.gz``, ``.bz2`` or ``.xz``. The first four
        may have the `layout` of a matrix. The file that the graph was read from is never replaced.
        """
        from linkassess._formats import write_graph

        self._afford("writing", Cost(8, 100))
        write_graph(cast(Any, self), path, layout)

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """From a NetworkX graph. For two sides, each node's `bipartite` is 0 (left) or 1."""
        return cls._from_plain(libraries.from_networkx(graph))

    @classmethod
    def from_igraph(cls, graph: Any) -> Self:
        """From an igraph graph, labelled by `name`. For two sides, `type` is false on the left."""
        return cls._from_plain(libraries.from_igraph(graph))

    def to_networkx(self) -> Any:
        """If any label is on both sides, nodes become ("left", label) and ("right", label)."""
        self._afford("converting", Cost(300, 600))
        return libraries.to_networkx(self._plain())

    def to_igraph(self) -> Any:
        """Labels become `name`, and sides `type`."""
        self._afford("converting", Cost(130, 80))
        return libraries.to_igraph(self._plain())

    def to_scipy(self) -> csr_array[np.int64]:
        """The matrix of sources by targets, with a 1 for each edge; symmetric if undirected."""
        from scipy.sparse import csr_array

        self._afford("converting", Cost(80, 24))
        rows, columns = map(len, self._labels)
        matrix = csr_array((np.ones(self.n_edges, np.int64), self._ends), shape=(rows, columns))
        return matrix + matrix.T if self._kind == "undirected" else matrix

    @classmethod
    @abstractmethod
    def _from_plain(cls, plain: Plain) -> Self: ...

    @abstractmethod
    def _plain(self) -> Plain: ...

    def _sides(self) -> tuple[Labels, ...]:
        """The labels of both sides, or of the one set of nodes."""
        return self._labels if self._kind == "bipartite" else self._labels[:1]

    def _afford(self, job: str, cost: Cost, effort: Effort | None = None) -> Effort:
        """Refuse a job that memory cannot hold, or give the effort that it can."""
        nodes = sum(map(len, self._sides()))
        needed, each_worker = (
            self.n_edges * edge + nodes * node for edge, node in (cost[:2], cost[2:])
        )
        job = f"{job} a graph of {nodes:,} nodes and {self.n_edges:,} edges"
        return afforded(effort or Effort(), job, needed, each_worker, SMALLER_GRAPH)

    def _edge_table(self, rows: slice) -> pd.DataFrame:
        source, target = map(pd.Index.take, self._labels, (ends[rows] for ends in self._ends))
        return pd.DataFrame({"source": source, "target": target}, copy=False)

    def _edge_tables(self) -> Iterator[pd.DataFrame]:
        """`edges` in parts, of which there is at least one."""
        for start in range(0, max(self.n_edges, 1), EDGES_A_TABLE):
            yield self._edge_table(slice(start, start + EDGES_A_TABLE))

    def _degrees(self, *ends: int) -> pd.Series[int]:
        """How often each node stands at these ends of an edge."""
        self._afford("counting", Cost(8, 24))
        labels = self._labels[ends[0]]
        counts = sum(np.bincount(self._ends[end], minlength=len(labels)) for end in ends)
        return pd.Series(counts, labels.copy(), name="degree")

    def _contains(self, sources: Nodes, targets: Nodes) -> NDArray[np.bool_]:
        """Whether each pair of nodes is an edge."""
        if self._kind == "undirected":
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        # A few pairs need only the edges of their sources.
        ends = self._ends
        if len(sources) * EDGES_A_SEARCH < self.n_edges:
            distinct = np.unique(sources)
            starts = ends[0].searchsorted(distinct)
            sizes = ends[0].searchsorted(distinct, "right") - starts
            places = np.arange(sizes.sum()) + (starts - starts_of(sizes)).repeat(sizes)
            ends = ends[0][places], ends[1][places]
        keys, wanted = edge_keys(*ends), edge_keys(sources, targets)
        is_edge: NDArray[np.bool_] = keys.searchsorted(wanted) < keys.searchsorted(wanted, "right")
        return is_edge

    def _numbered(self, resources: _core.Resources) -> _core.Graph:
        return _core.Graph(self._kind, list(map(len, self._labels)), self._ends, resources)

    def _rewired(self, sources: Nodes | None, targets: Nodes) -> Self:
        """The same nodes with other sorted edges; by default, from the same sources."""
        graph = self._from_sorted(
            (self._ends[0] if sources is None else sources, targets), self._labels
        )
        graph._origin = self._origin
        return graph

    @classmethod
    def _from_sorted(cls, ends: tuple[Nodes, Nodes], labels: tuple[Labels, Labels]) -> Self:
        """From edges that the core has sorted and made simple."""
        graph = object.__new__(cls)
        graph._ends, graph._labels = ends, labels
        return graph

    @classmethod
    def _most_edges(cls) -> int:
        return _core.MAX_ENTRIES // (2 if cls._kind == "undirected" else 1)


def edge_keys(sources: Nodes, targets: Nodes) -> NDArray[np.uint64]:
    """One number for each edge, in the order of (source, target)."""
    keys = sources.astype(np.uint64) << np.uint64(32)
    keys |= targets
    return keys
