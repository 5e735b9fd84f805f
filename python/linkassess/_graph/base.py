"""What the three kinds of graph share: sorted edges between numbered nodes, and their labels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess import _core
from linkassess._errors import check_count
from linkassess._graph import libraries
from linkassess._graph.libraries import Plain
from linkassess._labels import Labels, Nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array


EDGES_A_TABLE = 2**20


class LabelledGraph(ABC):
    _kind: ClassVar[Literal["bipartite", "directed", "undirected"]]

    def __init__(self, ends: tuple[Nodes, Nodes], labels: tuple[Labels, Labels]) -> None:
        """The nodes at the two ends of each edge, and the labels of the nodes at either end."""
        check_count("the number of nodes", max(map(len, labels)), least=0, most=_core.MAX_NODES)
        check_count("the number of edges", len(ends[0]), least=0, most=self._most_edges())

        keys = edge_keys(*ends)
        keys.sort()
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        keys = keys[is_first]
        self._ends = ((keys >> np.uint64(32)).astype(np.uint32), keys.astype(np.uint32))
        self._labels = labels

    @property
    def n_edges(self) -> int:
        return len(self._ends[0])

    def edges(self) -> pd.DataFrame:
        """One row for each edge, with its labels as `source` (left) and `target` (right)."""
        return self._edge_table(slice(None))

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
        return libraries.to_networkx(self._plain())

    def to_igraph(self) -> Any:
        """Labels become `name`, and sides `type`."""
        return libraries.to_igraph(self._plain())

    def to_scipy(self) -> csr_array[np.int64]:
        """The matrix of sources by targets, with a 1 for each edge; symmetric if undirected."""
        from scipy.sparse import csr_array

        rows, columns = map(len, self._labels)
        matrix = csr_array((np.ones(self.n_edges, np.int64), self._ends), shape=(rows, columns))
        return matrix + matrix.T if self._kind == "undirected" else matrix

    @classmethod
    @abstractmethod
    def _from_plain(cls, plain: Plain) -> Self: ...

    @abstractmethod
    def _plain(self) -> Plain: ...

    def _edge_table(self, rows: slice) -> pd.DataFrame:
        source, target = map(pd.Index.take, self._labels, (ends[rows] for ends in self._ends))
        return pd.DataFrame({"source": source, "target": target})

    def _edge_tables(self) -> Iterator[pd.DataFrame]:
        """`edges` in parts, of which there is at least one."""
        for start in range(0, max(self.n_edges, 1), EDGES_A_TABLE):
            yield self._edge_table(slice(start, start + EDGES_A_TABLE))

    def _degrees(self, *ends: int) -> pd.Series[int]:
        """How often each node stands at these ends of an edge."""
        labels = self._labels[ends[0]]
        counts = sum(np.bincount(self._ends[end], minlength=len(labels)) for end in ends)
        return pd.Series(counts, labels.copy(), name="degree")

    def _contains(self, sources: Nodes, targets: Nodes) -> NDArray[np.bool_]:
        """Whether each pair of nodes is an edge."""
        if self._kind == "undirected":
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        keys, wanted = edge_keys(*self._ends), edge_keys(sources, targets)
        is_edge: NDArray[np.bool_] = keys.searchsorted(wanted) < keys.searchsorted(wanted, "right")
        return is_edge

    def _numbered(self, resources: _core.Resources) -> _core.Graph:
        return _core.Graph(self._kind, list(map(len, self._labels)), self._ends, resources)

    def _rewired(self, sources: Nodes | None, targets: Nodes) -> Self:
        """The same nodes with other sorted edges; by default, from the same sources."""
        return self._from_sorted(
            (self._ends[0] if sources is None else sources, targets), self._labels
        )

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
