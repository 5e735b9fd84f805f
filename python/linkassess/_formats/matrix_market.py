"""Matrix Market, parsed by SciPy. Rows and columns are labelled by their numbers, from 1."""

import io
import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pandas as pd
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from linkassess._errors import InputError
from linkassess._formats.labels import note_numbering
from linkassess._formats.text import write_numbers
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind, check_nodes
from linkassess._reading.file import File
from linkassess._reading.request import Found, Request


def read(file: File, request: Request) -> Found:
    request.only("a Matrix Market file", "min_weight")
    # Network Repository writes one % where the format has two.
    data = re.sub(
        rb"\A%?%MatrixMarket", b"%%MatrixMarket", file.utf8(), count=1, flags=re.IGNORECASE
    )
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip() + b"\n"
    try:
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(data))
        if field == "complex" or symmetry not in ("general", "symmetric"):
            raise ValueError(f"a {field}, {symmetry} matrix is no graph")
        if symmetry == "symmetric" and rows != columns:
            raise ValueError("a symmetric matrix must be square")
        check_nodes(max(rows, columns))
        # SciPy makes room for as many as the file claims.
        if entries > len(data):
            raise ValueError(f"it is too short for its {entries:,} entries")
        cells = coo_array(mmread(io.BytesIO(data)) if entries else (rows, columns))
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{file.name}: not readable as Matrix Market: {error}") from None

    declared: Kind | None = "bipartite" if rows != columns else None
    if symmetry == "symmetric" and request.kind is None:
        declared = "undirected"
    kind = request.kind_for(file.name, declared)
    is_listed = (
        cells.row >= cells.col if (symmetry, kind) == ("symmetric", "undirected") else slice(None)
    )
    sources, targets, values = cells.row[is_listed], cells.col[is_listed], cells.data[is_listed]

    def bad_value(at: int, problem: str) -> InputError:
        place = f"row {sources[at] + 1}, column {targets[at] + 1}"
        return InputError(f"{file.name}: the value {values[at]:g} in {place} {problem}")

    is_edge = request.is_edge(values.astype(float), bad_value)
    ends = [end[is_edge].astype(np.uint32) for end in (sources, targets)]
    found = Found.of(
        kind, ends, [pd.RangeIndex(1, size + 1) for size in (rows, columns)], len(values)
    )
    return replace(found, is_assumed=not (request.kind or declared))


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    note_numbering(graph, "Matrix Market")
    is_symmetric, (rows, columns) = graph._kind == "undirected", map(len, graph._labels)
    banner = (
        f"%%MatrixMarket matrix coordinate pattern {'symmetric' if is_symmetric else 'general'}"
    )
    file.write(f"{banner}\n{rows} {columns} {graph.n_edges}\n".encode())
    # A symmetric matrix gives its lower triangle.
    write_numbers(file, *graph._ends[:: -1 if is_symmetric else 1])
