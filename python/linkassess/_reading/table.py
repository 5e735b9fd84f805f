"""Delimited text, and any other table of cells, in each layout."""

from contextlib import suppress
from dataclasses import replace

from linkassess._errors import InputError
from linkassess._graph.base import Kind
from linkassess._reading.baskets import read_baskets
from linkassess._reading.columns import names_sides
from linkassess._reading.edges import read_edges
from linkassess._reading.file import File
from linkassess._reading.matrix import read_matrix
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import Rows


def read_text(file: File, request: Request, declared: Kind | None = None) -> Found:
    if request.sheet is not None:
        raise InputError(f"{file.name}: sheet applies only to an Excel file")
    columns = [request.left, request.right, request.source, request.target, request.weight]
    sure_of_top = request.header is not None or any(isinstance(name, str) for name in columns)
    # A matrix's header, such as `#OTU ID`, shows by its width.
    sure_of_top |= request.layout == "matrix"
    if request.layout == "edges":
        # Only the slower way knows the line of a mistake, so it gets to name it.
        with suppress(InputError):
            if (quick := Rows.read_regular(file, request.sep, sure_of_top=sure_of_top)) is not None:
                return read_rows(quick, request, declared)
    ragged = request.layout in ("baskets", "adjacency")
    return read_rows(
        Rows.read(file, request.sep, ragged=ragged, sure_of_top=sure_of_top), request, declared
    )


def read_rows(rows: Rows, request: Request, declared: Kind | None = None) -> Found:
    if request.kind is None and names_sides(rows.row(rows.titles())):
        declared = "bipartite"
    kind = request.kind_for(rows.name, declared)
    if request.layout == "edges":
        found = read_edges(rows, request, kind)
    elif request.layout == "matrix":
        found = read_matrix(rows, request, kind)
    else:
        found = read_baskets(rows, request, kind)
    left_out = {"comments": rows.n_comments, **found.left_out}
    return replace(found, left_out=left_out, is_assumed=not (request.kind or declared))
