"""Which row of an edge list is its header, if any is."""

from itertools import product

import numpy as np
import pyarrow.compute as pc

from linkassess._errors import InputError
from linkassess._graph.base import Kind
from linkassess._reading.cells import (
    FIRST_CELLS,
    Text,
    all_integers,
    as_mask,
    is_empty,
    plain_integers,
)
from linkassess._reading.columns import known_ends, no_such_column
from linkassess._reading.request import Column, Request
from linkassess._reading.rows import TITLE_ROWS, Rows


def certain_header(rows: Rows, request: Request, kind: Kind) -> tuple[int | None, list[str]]:
    """The row and the names of a header that is certain before the columns are known."""
    ends, top = request.ends(kind), rows.titles()
    row = _find_names(rows, {**ends, "weight": request.weight}, request.header)
    if row is None and request.header is not False:
        is_known = bool(known_ends(rows.row(top), ends, request.weight))
        if (
            request.header
            or is_known
            or (top and _is_above_integers(rows, top))
            or (len(rows) > top + 1 and _has_row_names(rows, top))
        ):
            row = top
    if row is None:
        return None, []
    return row, ["row name"] * _has_row_names(rows, row) + rows.row(row)


def _find_names(rows: Rows, wanted: dict[str, Column | None], header: bool | None) -> int | None:
    """The row with the columns that were asked for by name, if any were."""
    names = {name.strip().casefold(): name for name in wanted.values() if isinstance(name, str)}
    if not names:
        return None
    if header is False:
        raise InputError("columns can be given by name only if the file has a header")
    heads = [list(map(str.casefold, rows.row(row))) for row in range(min(TITLE_ROWS, len(rows)))]
    # With no name found, the first full row is the likeliest header.
    fit = [(len(names.keys() & head), min(sum(map(bool, head)), 2)) for head in heads]
    best = fit.index(max(fit))
    if missing := [name for key, name in names.items() if key not in heads[best]]:
        raise rows.error(best, no_such_column(missing[0], rows.row(best)))
    return best


def _is_above_integers(rows: Rows, row: int) -> bool:
    """Whether a row has text above a column of integers."""
    body = rows.below(row - 1)
    return any(
        not all_integers(cells[:1]) and _integers_below(cells) for cells in map(body.column, (0, 1))
    )


def _has_row_names(rows: Rows, header_row: int) -> bool:
    """R quotes its header, and leaves out the name of a first column of row names."""
    body, n_names = rows.below(header_row), rows.widths[header_row]
    if not (rows.is_top_quoted and (body.widths == n_names + 1).all()):
        return False
    return (
        len(body.column(0).unique()) == len(body) and not is_empty(body.column(int(n_names))).all()
    )


def has_header(rows: Rows, columns: dict[str, int], is_one_mode: bool) -> bool:
    ends = [rows.filled_column(role, at, rows_checked=1) for role, at in columns.items()]
    firsts = [column[0].as_py() for column in ends]
    is_pandas_default = firsts == ["0", "1"]
    if len(rows) == 1 or (all(all_integers(end[:1]) for end in ends) and not is_pandas_default):
        return False
    if is_pandas_default and all(_integers_below(end[:FIRST_CELLS]) for end in ends):
        return False
    # A whole row that recurs may be the header of a second file, so it proves nothing.
    differs = np.any([as_mask(pc.not_equal(end, end[0])) for end in ends], axis=0)
    if not differs.any():
        return False
    differs[0] = True
    ends = ends if differs.all() else [end.filter(differs) for end in ends]
    if is_one_mode and any(_recurs(*columns) for columns in product(ends, ends)):
        return False
    if any(not all_integers(column[:1]) and _integers_below(column) for column in ends):
        return True
    if not is_pandas_default and any(
        all_integers(end[:1]) and _integers_below(end) for end in ends
    ):
        return False
    if any(_recurs(column, column) for column in ends):
        return False
    raise rows.error(
        0,
        f"cannot tell whether {rows.quoted(0)} is a header or an edge; name the columns, "
        "or give header=True or header=False (--header, --no-header)",
    )


def _recurs(column: Text, other: Text) -> bool:
    """Whether the first cell of `column` stands in a later row of `other`."""
    return bool(pc.any(pc.equal(other[1:], column[0])).as_py())


def _integers_below(column: Text) -> bool:
    if len(column) > 1 and plain_integers(column[1:]) is not None:
        return True
    if not all_integers(column[1:FIRST_CELLS].filter(~is_empty(column[1:FIRST_CELLS]))):
        return False
    below = column[1:].unique()
    below = below.filter(~is_empty(below))
    return len(below) > 0 and all_integers(below)
