"""From a file to a graph.

`file` gets its bytes and tells its format. Delimited text goes through `splitting` into `rows`,
which a layout reads. Every other format has a module in `linkassess._formats`.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any, Literal, cast, overload

from linkassess._errors import check_flag
from linkassess._graph import BipartiteGraph, DiGraph, Graph
from linkassess._log import logger
from linkassess._reading.file import File, Source
from linkassess._reading.request import Column, Found, Layout, Reading, Request
from linkassess._reading.table import read_text

__all__ = ["Reading", "read", "read_bipartite", "read_graph"]

LEFT_OUT = {
    "comments": "comment",
    "repeats": "repeat",
    "loops": "loop",
    "light": "light value",
    "totals": "total",
}
SHOWN_COLUMNS = 5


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
    sheet: Column | None = None,
    encoding: str = "utf-8",
) -> BipartiteGraph:
    """Read a bipartite graph from a file, whose contents tell its format.

    That is delimited text, Excel, Parquet, Matrix Market, KONECT, Pajek or GraphML. What was read
    and left out is the graph's `reading`, and is logged to the ``linkassess`` logger at level INFO.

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
    sheet
        In a workbook with several, the one to read: by name or by position from 0.
    encoding
        The file's text encoding.

    Examples
    --------
    >>> import io
    >>> read_bipartite(io.StringIO("tea,milk\\ntea,lemon,honey\\n"), layout="baskets")
    <BipartiteGraph: 4 left nodes, 2 right nodes, 5 edges>
    """
    request = Request(
        "bipartite",
        layout=layout,
        left=left,
        right=right,
        weight=weight,
        min_weight=min_weight,
        sep=sep,
        header=header,
        row_labels=row_labels,
        sheet=sheet,
        encoding=encoding,
    )
    return cast(BipartiteGraph, read(path, request).graph)


@overload
def read_graph(path: Source, *, directed: Literal[False] = ..., **options: Any) -> Graph: ...
@overload
def read_graph(path: Source, *, directed: Literal[True], **options: Any) -> DiGraph: ...
@overload
def read_graph(path: Source, *, directed: bool, **options: Any) -> Graph | DiGraph: ...
def read_graph(  # type: ignore[misc]
    path: Source,
    *,
    layout: Literal["edges", "adjacency", "matrix"] = "edges",
    source: Column | None = None,
    target: Column | None = None,
    directed: bool = False,
    weight: Column | None = None,
    min_weight: float | None = None,
    sep: str | None = None,
    header: bool | None = None,
    row_labels: bool | None = None,
    sheet: Column | None = None,
    encoding: str = "utf-8",
) -> Graph | DiGraph:
    """Read a graph with one set of nodes from a file.

    Repeats count once and loops are left out. The options not listed here, and the summary that
    is logged, are those of `read_bipartite`.

    Parameters
    ----------
    layout
        ``"edges"``: one edge a line. ``"adjacency"``: a node, then its neighbours. ``"matrix"``: a
        row and a column for each node.
    source, target
        The columns of an edge's ends, by name or by position from 0. By default, the first two.
    directed
        Whether to return a `DiGraph`. In a `Graph`, an edge and its reverse are one. In a
        `DiGraph`, an edge that the file declares undirected leads both ways.

    Examples
    --------
    >>> import io
    >>> read_graph(io.StringIO("p q\\nq p\\nq r\\nr r\\n"))
    <Graph: 3 nodes, 2 edges>
    """
    check_flag("directed", directed)
    request = Request(
        "directed" if directed else "undirected",
        layout=layout,
        source=source,
        target=target,
        weight=weight,
        min_weight=min_weight,
        sep=sep,
        header=header,
        row_labels=row_labels,
        sheet=sheet,
        encoding=encoding,
    )
    return cast(Graph | DiGraph, read(path, request).graph)


def read(source: Source | File, request: Request) -> Found:
    file = File.read(source, request.encoding)
    kind = file.format()
    if kind == "text":
        found = read_text(file, request)
    else:
        # Each format's libraries load only for a file of it.
        found = import_module(f"linkassess._formats.{kind.replace(' ', '_')}").read(file, request)

    graph = found.graph
    if isinstance(graph, BipartiteGraph):
        sizes = {"left node": graph.n_left, "right node": graph.n_right}
        nodes, edges = sum(sizes.values()), {"edge": graph.n_edges}
    else:
        nodes = graph.n_nodes
        sizes, edges = {"node": nodes}, {f"{graph._kind} edge": graph.n_edges}
    repeats = max(found.listed - found.loops - graph.n_edges, 0)
    counts = {"repeats": repeats, "loops": found.loops, **found.left_out}
    graph._origin, graph.reading = (
        file.path,
        Reading(
            file.name,
            kind,
            found.rows,
            nodes,
            graph.n_edges,
            ignored_columns=found.ignored_columns,
            **counts,
        ),
    )

    summary = f"{file.name}: {_listed({'row': found.rows, **sizes, **edges})}"
    if left_out := {LEFT_OUT[field]: counts[field] for field in LEFT_OUT if counts.get(field)}:
        summary += f"; left out {_listed(left_out)}"
    if ignored := found.ignored_columns:
        if found.header:
            summary += f"; used columns {', '.join(map(repr, found.header))}"
        shown = [*map(repr, ignored[:SHOWN_COLUMNS]), *["..."] * (len(ignored) > SHOWN_COLUMNS)]
        summary += f"; ignored column{'s' * (len(ignored) > 1)} {', '.join(shown)}"
    logger.info("%s", summary)
    return found


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}{'s' * (count != 1)}" for what, count in counts.items())
