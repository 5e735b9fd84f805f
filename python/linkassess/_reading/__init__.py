"""From a text file to a graph: `source` decodes it, `splitting` cuts it up, a layout reads it."""

from __future__ import annotations

import logging
from numbers import Real
from typing import Any, Literal, TypeAlias, overload

import pyarrow as pa

from linkassess._errors import InputError, InputTypeError, check_choice, check_flag
from linkassess._graph import BipartiteGraph, DiGraph, Graph
from linkassess._reading.baskets import read_baskets
from linkassess._reading.cells import to_nodes
from linkassess._reading.edges import Column, read_edges
from linkassess._reading.matrix import read_matrix
from linkassess._reading.rows import Rows
from linkassess._reading.source import Source

Layout: TypeAlias = Literal["edges", "baskets", "adjacency", "matrix"]

# Beyond `sep`, `header` and `encoding`, which all layouts take.
LAYOUT_OPTIONS = {
    "edges": {"left", "right", "weight", "min_weight"},
    "baskets": set(),
    "adjacency": set(),
    "matrix": {"min_weight", "row_labels"},
}

logger = logging.getLogger("linkassess")


def read_bipartite(
    path: Source,
    *,
    layout: Layout = "edges",
    left: Column | None = None,
    right: Column | None = None,
    weight: Column | None = None,
    min_weight: float | None = None,
    sep: str | None = None,
    header: bool | None = None,
    row_labels: bool | None = None,
    encoding: str = "utf-8",
) -> BipartiteGraph:
    """Read a bipartite graph from delimited text.

    What was read and what was left out is logged to the ``linkassess`` logger at level INFO.

    Parameters
    ----------
    path
        A path, perhaps ending in ``.gz``, ``.bz2``, ``.xz`` or ``.zip``, or an open file.
    layout
        ``"edges"``: one edge a line. ``"baskets"``: each line lists left nodes, and is itself a
        right node. ``"adjacency"``: the same, with the line's label first. ``"matrix"``: rows are
        left nodes and columns right nodes.
    left, right
        The columns of an edge list, by name or by position from 0. By default, the first two.
    weight
        A column of numbers in an edge list. A row with weight 0 is no edge.
    min_weight
        The least weight, or the least value in a matrix, that makes an edge.
    sep
        The text between cells; ``" "`` stands for any run of spaces and tabs. By default, tabs,
        semicolons, commas or spaces, whichever the file uses.
    header
        Whether the first row holds column names. By default the file decides, and one that is
        ambiguous raises an error.
    row_labels
        Likewise, whether the first column of a matrix holds labels.
    encoding
        The file's text encoding.

    Examples
    --------
    >>> import io
    >>> read_bipartite(io.StringIO("tea,milk\\ntea,lemon,honey\\n"), layout="baskets")
    <BipartiteGraph: 4 left nodes, 2 right nodes, 5 edges>
    """
    check_choice("layout", layout, LAYOUT_OPTIONS)
    options = {
        "left": left,
        "right": right,
        "weight": weight,
        "min_weight": min_weight,
        "row_labels": row_labels,
    }
    for name, value in options.items():
        if value is not None and name not in LAYOUT_OPTIONS[layout]:
            raise InputError(f"{name} does not apply to the layout {layout!r}")
    _check_flags(header=header, row_labels=row_labels)
    _check_weight(min_weight)

    ragged = layout in ("baskets", "adjacency")
    sure_of_top = _is_sure_of_top(header, left, right, weight)
    rows = Rows.read(path, sep, encoding, ragged=ragged, sure_of_top=sure_of_top)
    if layout == "edges":
        columns = {"left": left, "right": right}
        ends, notes = read_edges(rows, columns, weight, min_weight, header, is_one_mode=False)
        graph = BipartiteGraph(*map(to_nodes, ends))
        notes = {"repeat": len(ends[0]) - graph.n_edges, **notes}
    elif layout == "matrix":
        graph, notes = read_matrix(rows, min_weight, header, row_labels)
    else:
        graph, notes = read_baskets(rows, bool(header), labelled=layout == "adjacency")
    sizes = {"left node": graph.n_left, "right node": graph.n_right, "edge": graph.n_edges}
    _log_summary(rows, sizes, notes)
    return graph


@overload
def read_graph(path: Source, *, directed: Literal[False] = ..., **options: Any) -> Graph: ...
@overload
def read_graph(path: Source, *, directed: Literal[True], **options: Any) -> DiGraph: ...
@overload
def read_graph(path: Source, *, directed: bool, **options: Any) -> Graph | DiGraph: ...
def read_graph(  # type: ignore[misc]
    path: Source,
    *,
    source: Column | None = None,
    target: Column | None = None,
    directed: bool = False,
    weight: Column | None = None,
    min_weight: float | None = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Graph | DiGraph:
    """Read a graph with one set of nodes from a list of its edges, in delimited text.

    Repeats count once and loops are left out. The options not listed here, and the summary that
    is logged, are those of `read_bipartite`.

    Parameters
    ----------
    source, target
        The columns of an edge's ends, by name or by position from 0. By default, the first two.
    directed
        Whether to return a `DiGraph`. In a `Graph`, an edge and its reverse are one.

    Examples
    --------
    >>> import io
    >>> read_graph(io.StringIO("p q\\nq p\\nq r\\nr r\\n"))
    <Graph: 3 nodes, 2 edges>
    """
    _check_flags(header=header, directed=directed)
    _check_weight(min_weight)
    sure_of_top = _is_sure_of_top(header, source, target, weight)
    rows = Rows.read(path, sep, encoding, sure_of_top=sure_of_top)
    columns = {"source": source, "target": target}
    ends, notes = read_edges(rows, columns, weight, min_weight, header, is_one_mode=True)
    nodes, labels = to_nodes(pa.concat_arrays(ends))
    sources, targets = nodes.reshape(2, -1)
    graph = (DiGraph if directed else Graph)(sources, targets, labels)

    loops = int((sources == targets).sum())
    sizes = {"node": graph.n_nodes, f"{graph._kind} edge": graph.n_edges}
    notes = {"repeat": len(sources) - loops - graph.n_edges, "loop": loops, **notes}
    _log_summary(rows, sizes, notes)
    return graph


def _check_flags(**flags: object) -> None:
    for name, flag in flags.items():
        check_flag(name, flag)


def _check_weight(min_weight: object) -> None:
    if min_weight is not None and not (isinstance(min_weight, Real) and min_weight == min_weight):
        raise InputTypeError(f"min_weight must be a number, not {min_weight!r}")


def _is_sure_of_top(header: bool | None, *columns: Column | None) -> bool:
    return header is not None or any(isinstance(name, str) for name in columns)


def _log_summary(rows: Rows, sizes: dict[str, int], notes: dict[str, int]) -> None:
    left_out = {what: n for what, n in {"comment": rows.n_comments, **notes}.items() if n}
    summary = _listed(sizes) + (f"; left out {_listed(left_out)}" if left_out else "")
    logger.info("%s: %s", rows.name, summary)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}{'s' * (count != 1)}" for what, count in counts.items())
