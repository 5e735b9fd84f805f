"""Matrices: rows are left nodes or sources, and columns right nodes or targets."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from linkassess._errors import InputError, first
from linkassess._graph.base import Kind
from linkassess._graph.one_mode import columns_as_rows
from linkassess._labels import Labels
from linkassess._reading.cells import Indices, Mask, Text, is_empty, to_labels, to_numbers
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import TITLE_ROWS, Rows

TOTAL = re.compile(r"(grand )?totals?|sum|all", re.IGNORECASE)


def read_matrix(rows: Rows, request: Request, kind: Kind) -> Found:
    header, row_labels = request.header, request.row_labels
    n_rows, rows = len(rows), _below_titles(rows)
    top = pa.array(rows.row(0), pa.large_string())
    # R leaves out the cell above the row labels, and fills every other.
    lacks_corner = (
        len(rows) > 1 and header is not False and not is_empty(rows.column(len(top))[1:]).any()
    )
    if lacks_corner:
        header, row_labels = True, True
    if (
        kind != "bipartite"
        and row_labels is None
        and len(top) == len(rows) - 1
        and not lacks_corner
    ):
        # Only a header with no row labels leaves it square.
        row_labels = False
    header, row_labels = _margins(rows, top, header, row_labels)
    first_column = int(row_labels)
    n_columns = len(top) + int(lacks_corner) - first_column
    body = rows.below(0) if header else rows
    if (row := first(body.widths < first_column + n_columns)) is not None:
        raise body.error(row, f"has {body.widths[row]} cells, not {first_column + n_columns}")

    cells, row_of, column_of = body.filled_cells(first_column)
    column_of -= first_column
    values = to_numbers(cells, rows.sep)
    if (at := first(~(values >= 0) | (column_of >= n_columns))) is not None:
        beyond = column_of[at] >= n_columns
        problem = "is beyond the first row's end" if beyond else "is not a number of 0 or more"
        cell = f"{cells[at].as_py()!r} in cell {column_of[at] + first_column + 1}"
        raise body.error(row_of[at], f"{cell} {problem}")

    right: Labels = pd.RangeIndex(n_columns)
    if row_labels:
        left = _labels(rows, "row", body.column(0))
    else:
        # Empty rows at the very top are nodes too.
        start = rows.places[0] + header if header or len(rows) < n_rows else 1
        places = body.places - start
        left, row_of = pd.RangeIndex(places[-1] + 1), places[row_of]
    if header:
        names = top[len(top) - n_columns :]
        # A spreadsheet may pad every line with empty cells.
        in_use = max(np.flatnonzero(~is_empty(names)).max(initial=-1), column_of.max(initial=-1))
        right = _labels(rows, "column", names[: in_use + 1])

    left, right, is_data = _without_totals(left, right, row_of, column_of, values)
    is_edge = is_data & (values > 0) & (values >= (request.min_weight or 0))
    ends = [end[is_edge].astype(np.uint32) for end in (row_of, column_of)]
    if kind != "bipartite":
        is_square = len(left) == len(right)
        # A matrix with labels on one margin has them for both.
        left, right = (
            (left if row_labels or not header else right),
            (right if header or not row_labels else left),
        )
        if not is_square:
            raise InputError(f"{rows.name}: this matrix is not square; use read_bipartite")
        ends[1] = columns_as_rows(left, right, f"{rows.name}: ")[ends[1]]
    found = Found.of(kind, ends, [left, right], int(np.count_nonzero(values[is_data])))
    left_out = {**found.left_out, "totals": int(np.count_nonzero(~is_data))}
    # A symmetric matrix gives each edge twice, and that is no repeat.
    return replace(found, rows=len(body), listed=0, left_out=left_out)


def _below_titles(rows: Rows) -> Rows:
    """Skip leading rows of one cell, if they are titles."""
    for row in range(min(TITLE_ROWS, len(rows))):
        rest = pa.array(rows.row(row)[1:], pa.large_string())
        if not is_empty(rest).all():
            # Above numbers alone, a title differs from a row's label by having no others below it.
            if row and (
                _has_text(rest, rows.sep)
                or (
                    _has_text(rows.column(0)[:row], rows.sep)
                    and not _has_text(rows.column(0)[row:], rows.sep)
                )
            ):
                return rows.below(row - 1)
            break
    return rows


def _without_totals(
    left: Labels, right: Labels, row_of: Indices, column_of: Indices, values: NDArray[np.float64]
) -> tuple[Labels, Labels, Mask]:
    """Drop a last row or column that is named as a total and is one. Also says which cells stay."""
    sides, is_data = [left, right], np.ones(len(values), bool)
    for side, (along, across) in enumerate([(row_of, column_of), (column_of, row_of)]):
        labels = sides[side]
        if len(labels) and TOTAL.fullmatch(str(labels[-1])):
            in_last = along == len(labels) - 1
            if np.allclose(np.bincount(across, np.where(in_last, -values, values) * is_data), 0):
                sides[side] = to_labels(pa.array(labels[:-1].tolist(), pa.large_string()))
                is_data &= ~in_last
    return sides[0], sides[1], is_data


def _margins(
    rows: Rows, top: Text, header: bool | None, row_labels: bool | None
) -> tuple[bool, bool]:
    """Whether the first row, and whether the first column, holds labels."""
    margins = [top[1:], rows.column(0)[1:]]
    said = [
        True if given is None and _has_text(margin, rows.sep) else given
        for given, margin in zip([header, row_labels], margins, strict=True)
    ]
    # pandas numbers its columns if they have no names.
    if said[0] is None and len(top) > 1 and top.to_pylist() == list(map(str, range(len(top)))):
        raise _ambiguous(rows, 0)

    corner_is_text, corner_is_empty = _has_text(top[:1], rows.sep), bool(is_empty(top[:1])[0])
    for side, margin in enumerate(margins):
        if said[side] is None:
            # Numbers can be labels only if they all differ and the corner is no number.
            all_differ = len(margin.unique()) == len(margin) and not is_empty(margin).any()
            if all_differ and corner_is_text and said[1 - side]:
                raise _ambiguous(rows, side)
            said[side] = all_differ and (corner_is_text or corner_is_empty)
    return bool(said[0]), bool(said[1])


def _ambiguous(rows: Rows, side: int) -> InputError:
    what, option = [("row", "header"), ("column", "row_labels")][side]
    flag = option.replace("_", "-")
    return InputError(
        f"{rows.name}: cannot tell whether the first {what} holds labels or values; "
        f"give {option}=True or {option}=False (--{flag}, --no-{flag})"
    )


def _has_text(cells: Text, sep: str) -> bool:
    return bool((np.isnan(to_numbers(cells, sep)) & ~is_empty(cells)).any())


def _labels(rows: Rows, what: str, cells: Text) -> Labels:
    if (at := first(is_empty(cells))) is not None:
        raise InputError(f"{rows.name}: {what} {at + 1} of the matrix has no label")
    labels = to_labels(cells)
    if (at := first(labels.duplicated())) is not None:
        raise InputError(
            f"{rows.name}: two {what}s of the matrix are labelled {cells[at].as_py()!r}"
        )
    return labels
