"""Pairs that are known to belong together."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Literal, Self, cast

import numpy as np
import pandas as pd

from linkassess._arrays import pairs_among
from linkassess._errors import InputError, check_choice, check_count, check_real, check_type, first
from linkassess._graph import BipartiteGraph, Graph, Side
from linkassess._labels import Labels, Nodes, edge_ends, place_of
from linkassess._memory import MAX_TABLE_ROWS, check_memory
from linkassess._reading import read
from linkassess._reading.file import File, Source
from linkassess._reading.request import Request
from linkassess._reading.rows import TITLE_ROWS, Rows
from linkassess._resources import RandomSource, seed_from

LAYOUT_HEADERS = {"groups": ("node", "group"), "pairs": ("source", "target")}
BYTES_A_PAIR = 120
HIDDEN_SHARE = 0.1
# How R, pandas and databases write a missing value.
UNASSIGNED = {"NA", "N/A", "NaN", "nan", "NULL", "null", "None"}


class GroundTruth:
    """A set of true pairs, to judge rankings by. Build it `from_groups`, `from_pairs` or by `read`.

    Examples
    --------
    >>> GroundTruth.from_groups(["a", "b", "c", "d", "e"], [1, 1, 1, 2, 2])
    <GroundTruth: 4 pairs among 5 nodes>
    """

    def __init__(self, pairs: Graph) -> None:
        check_type("pairs", pairs, Graph)
        self._pairs = pairs

    @classmethod
    def from_groups(cls, nodes: Iterable[Hashable], groups: Iterable[Hashable]) -> Self:
        """Two nodes are a true pair if they share a group. A node may stand in several."""
        return cls._sharing(BipartiteGraph.from_edges(*edge_ends(nodes=nodes, groups=groups)))

    @classmethod
    def from_pairs(cls, a: Iterable[Hashable], b: Iterable[Hashable]) -> Self:
        """The two nodes of each true pair, in either order. Repeats count once."""
        return cls(Graph.from_edges(*edge_ends(a=a, b=b)))

    @classmethod
    def read(
        cls,
        path: Source,
        *,
        layout: Literal["groups", "pairs"] | None = None,
        sep: str | None = None,
        header: bool | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read two columns of delimited text: a node and its group, or the two nodes of a pair.

        Columns named ``node`` and ``group``, or ``source`` and ``target``, say which. Otherwise
        `layout` must. The other options are those of `read_bipartite`.
        """
        file = File.read(path, encoding)
        rows = Rows.read(file, sep, sure_of_top=header is not None)
        named = _named_layout(rows)
        if layout is not None:
            check_choice("layout", layout, LAYOUT_HEADERS)
        if not (named or layout):
            problem = "names neither node and group nor source and target"
            raise rows.error(0, f"{rows.quoted(0)} {problem}; give the layout, groups or pairs")
        if named and layout and named != layout:
            raise InputError(f"{file.name}: its header says {named}, but the layout is {layout}")
        _refuse_other_meanings(rows, has_names=bool(named))

        one, other = LAYOUT_HEADERS[named] if named else (None, None)
        if (named or layout) == "pairs":
            return cls(
                cast(
                    Graph,
                    read(
                        file,
                        Request("undirected", source=one, target=other, sep=sep, header=header),
                    ).graph,
                )
            )
        members = cast(
            BipartiteGraph,
            read(file, Request("bipartite", left=one, right=other, sep=sep, header=header)).graph,
        )
        if unassigned := sorted(UNASSIGNED.intersection(members.labels("right"))):
            problem = f"the group {unassigned[0]!r} may stand for no group"
            raise InputError(f"{file.name}: {problem}; remove its rows, or rename it")
        return cls._sharing(members)

    @classmethod
    def _sharing(cls, members: BipartiteGraph) -> Self:
        pairs = pairs_among(np.asarray(members.degrees("right"))).sum()
        check_count("the number of pairs within the groups", pairs, least=0, most=MAX_TABLE_ROWS)
        check_memory(f"listing {pairs:,} true pairs", BYTES_A_PAIR * pairs, "use smaller groups")
        matrix = members.to_scipy()
        sources, targets = (ends.astype(np.uint32) for ends in (matrix @ matrix.T).nonzero())
        return cls(Graph(sources, targets, members.labels("left")))

    @property
    def n_pairs(self) -> int:
        return self._pairs.n_edges

    def pairs(self) -> pd.DataFrame:
        """One row for each true pair, as `source` and `target`."""
        return self._pairs.edges()

    def __repr__(self) -> str:
        return f"<GroundTruth: {self.n_pairs:,} pairs among {self._pairs.n_nodes:,} nodes>"

    def _within(self, theirs: Labels, side: Side | None) -> tuple[Nodes, int]:
        """The true pairs among the nodes with these labels, and how many of our nodes they lack."""
        if not self.n_pairs:
            raise InputError("the truth has no pairs")
        ours = self._pairs.labels()
        # A file's ids are text or integers, as its other rows happen to decide.
        if {ours.inferred_type, theirs.inferred_type} == {"integer", "string"}:
            ours, theirs = ours.astype(str), theirs.astype(str)
        nodes = theirs.get_indexer(ours)
        if ours.inferred_type == theirs.inferred_type == "string":
            # Two files may spell an accent in different Unicode forms.
            for form in ("NFC", "NFD"):
                nodes = np.where(nodes < 0, theirs.get_indexer(ours.str.normalize(form)), nodes)
        pairs = nodes[np.column_stack(self._pairs._ends)]
        pairs = np.unique(
            np.sort(pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]), axis=0
        )
        if not len(pairs):
            examples = f"it has {ours[:1].tolist()}, the graph {theirs[:1].tolist()}"
            raise InputError(f"no true pair has both nodes {place_of(side)}; as labels, {examples}")
        return pairs.astype(np.uint32), int((nodes < 0).sum())


def hold_out(
    graph: Graph, share: float = HIDDEN_SHARE, *, rng: RandomSource = None
) -> tuple[Graph, GroundTruth]:
    """Hide a random `share` of the edges, and return the rest of the graph and those as a truth.

    Rank the pairs of the rest, and ``evaluate(..., missing=True)`` shows how many come back.

    Examples
    --------
    >>> hold_out(Graph.from_edges(range(10), range(1, 11)), 0.2)[0]
    <Graph: 11 nodes, 8 edges>
    """
    check_type("graph", graph, Graph)
    hidden = max(round(check_real("share", share, above=0, below=1) * graph.n_edges), 1)
    is_hidden = np.random.default_rng(seed_from(rng)).permutation(graph.n_edges) < hidden
    sources, targets = graph._ends
    rest, truth = (graph._rewired(sources[on], targets[on]) for on in (~is_hidden, is_hidden))
    return rest, GroundTruth(truth)


def _named_layout(rows: Rows) -> str | None:
    for row in range(min(TITLE_ROWS, len(rows))):
        for layout, names in LAYOUT_HEADERS.items():
            if set(names) <= set(map(str.casefold, rows.row(row))):
                return layout
    return None


def _refuse_other_meanings(rows: Rows, *, has_names: bool) -> None:
    """Further cells that could change which pairs are true."""
    if not has_names and (row := first(rows.widths != rows.widths[0])) is not None:
        raise rows.error(
            row, f"{rows.quoted(row)} differs in length; give one pair or member a row"
        )
    for column in range(2, rows.widths.max()):
        if set(rows.column(column)[1:].unique()[:3].to_pylist()) == {"0", "1"}:
            problem = f"column {column} has 0 and 1, which may mark false pairs"
            raise InputError(f"{rows.name}: {problem}; keep the true rows, or remove the column")
