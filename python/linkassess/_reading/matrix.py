"""Matrices: rows are left nodes or sources, and columns right nodes or targets."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from linkassess._arrays import Floats
from linkassess._errors import InputError, first
from linkassess._graph.base import Kind
from linkassess._graph.one_mode import columns_as_rows
from linkassess._labels import Labels
from linkassess._reading import margins
from linkassess._reading.cells import Indices, Text, as_text_array, is_empty, to_labels
from linkassess._reading.request import Column, Found, Request
from linkassess._reading.rows import Rows


class _Table(NamedTuple):
    body: Rows
    # Of the columns of values.
    names: Text | None
    first_column: int
    n_columns: int
    # The column with the rows' labels; without one, the place of the first row.
    label_column: int | None
    first_place: int
    ignored_columns: tuple[Column, ...]


def read_matrix(rows: Rows, request: Request, kind: Kind) -> Found:
    table = _table_in(rows, request, kind)
    sides, places, values = _cells_of(table)

    is_total = margins.totals(sides, places, values)
    is_data = ~is_total[0][places[0]] & ~is_total[1][places[1]]
    is_edge = is_data & (values > 0) & (values >= (request.min_weight or 0))
    ends = []
    for side, dropped in enumerate(is_total):
        ends.append((np.cumsum(~dropped) - 1).astype(np.uint32)[places[side][is_edge]])
        if dropped.any():
            sides[side] = to_labels(as_text_array(sides[side][~dropped]))

    if kind != "bipartite":
        if len(sides[0]) != len(sides[1]):
            raise InputError(f"{rows.name}: this matrix is not square; use read_bipartite")
        # A matrix with labels on one margin has them for both.
        if (table.names is None) != (table.label_column is None):
            sides = [sides[table.label_column is None]] * 2
        ends[1] = columns_as_rows(sides[0], sides[1], f"{rows.name}: ")[ends[1]]
    found = Found.of(kind, ends, sides, int(np.count_nonzero(values[is_data])))
    notes = {"comments": table.body.n_comments, "totals": int(np.count_nonzero(~is_data))}
    return replace(
        found,
        rows=len(table.body),
        # A symmetric matrix gives each edge twice, and that is no repeat.
        listed=0,
        left_out=found.left_out | notes,
        ignored_columns=table.ignored_columns,
    )


def _table_in(everything: Rows, request: Request, kind: Kind) -> _Table:
    header, row_labels, rows = request.header, request.row_labels, margins.below_titles(everything)
    top = pa.array(rows.row(0), pa.large_string())
    # R leaves out the cell above the row labels, and fills every other.
    if len(rows) > 1 and header is not False and not is_empty(rows.column(len(top))[1:]).any():
        header, row_labels, top = True, True, pa.array(["", *rows.row(0)], pa.large_string())
    elif kind != "bipartite" and row_labels is None and len(top) == len(rows) - 1:
        # Only a header with no row labels leaves it square.
        row_labels = False
    header, row_labels = margins.labelled(rows, top, header, row_labels)

    body, first_column = rows.below(0) if header else rows, int(row_labels)
    if row_labels:
        body = margins.above_notes(body)
        first_column = margins.label_columns(body, len(top)) if header else 1
    if (row := first(body.widths < len(top))) is not None:
        raise body.error(row, f"has {body.widths[row]} cells, not {len(top)}")
    label_column = (
        margins.naming_column(body, top[:first_column].to_pylist()) if row_labels else None
    )
    return _Table(
        body,
        top[first_column:] if header else None,
        first_column,
        len(top) - first_column,
        label_column,
        # Empty rows at the very top are nodes too.
        rows.places[0] + header if header or len(rows) < len(everything) else 1,
        tuple(top[at].as_py() or at for at in range(first_column) if at != label_column),
    )


def _cells_of(table: _Table) -> tuple[list[Labels], list[Indices], Floats]:
    """The labels of the rows and columns; and each filled cell's row and column, and its value."""
    body = table.body
    cells, row_of, column_of = body.filled_cells(table.first_column)
    column_of -= table.first_column
    values = margins.to_values(cells, body.sep)
    if (at := first(~(values >= 0) | (column_of >= table.n_columns))) is not None:
        problem = "is not a number of 0 or more"
        if column_of[at] >= table.n_columns:
            problem = "is beyond the first row's end"
        elif table.names is not None and np.isnan(values[row_of == 0]).all() and at == 0:
            problem += "; if this is a second header, remove one"
        cell = f"{cells[at].as_py()!r} in cell {column_of[at] + table.first_column + 1}"
        raise body.error(row_of[at], f"{cell} {problem}")

    right: Labels = pd.RangeIndex(table.n_columns)
    if table.label_column is None:
        places = body.places - table.first_place
        left: Labels = pd.RangeIndex(places[-1] + 1)
        row_of = places[row_of]
    else:
        left = _labels(body, "row", body.column(table.label_column))
    if table.names is not None:
        # A spreadsheet may pad every line with empty cells.
        in_use = np.append(np.flatnonzero(~is_empty(table.names)), column_of).max(initial=-1)
        right = _labels(body, "column", table.names[: in_use + 1])
    return [left, right], [row_of, column_of], values


def _labels(rows: Rows, what: str, cells: Text) -> Labels:
    if (at := first(is_empty(cells))) is not None:
        raise InputError(f"{rows.name}: {what} {at + 1} of the matrix has no label")
    labels = to_labels(cells)
    if (at := first(labels.duplicated())) is not None:
        raise InputError(
            f"{rows.name}: two {what}s of the matrix are labelled {cells[at].as_py()!r}"
        )
    return labels
