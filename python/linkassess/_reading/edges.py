"""Edge lists: which row is the header, which columns are meant, and which rows are edges."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._errors import InputError, first
from linkassess._graph.base import Kind
from linkassess._reading.cells import (
    FIRST_CELLS,
    Text,
    all_integers,
    as_mask,
    is_empty,
    plain_integers,
    to_nodes,
    to_numbers,
)
from linkassess._reading.columns import known_ends, no_such_column, positions
from linkassess._reading.request import Column, Found, Request
from linkassess._reading.rows import TITLE_ROWS, Rows

# So many columns of numbers, with such a share of zeros or blanks, are a matrix.
MATRIX_COLUMNS, MATRIX_ZEROS = 5, 0.25


def read_edges(rows: Rows, request: Request, kind: Kind) -> Found:
    ends, weight, header, is_one_mode = (
        request.ends(kind),
        request.weight,
        request.header,
        kind != "bipartite",
    )
    if request.min_weight is not None and weight is None:
        raise InputError("min_weight needs weight, the column that it applies to")
    if rows.widths.max() == 1:
        raise rows.error(0, f"{rows.quoted(0)} is one column; give the separator as sep")
    wanted = {**ends, "weight": weight}
    header_row = _find_names(rows, wanted, header)
    if header is not False:
        # Such names mark the header even under a title, which has fewer cells than the rows below.
        for row in [header_row] if header_row is not None else range(_titles(rows) + 1):
            if known := known_ends(rows.row(row), ends, weight):
                wanted, header_row = wanted | known, row
    if (
        header_row is None
        and header is not False
        and (titles := _titles(rows))
        and _is_header(rows, titles)
    ):
        header_row = titles
    names = [] if header_row is None else rows.row(header_row)
    columns = positions(rows.name, wanted, names, int(rows.widths.max()))
    if all(wanted[role] is None for role in ends):
        _refuse_matrix(rows)
    if header_row is None and header is None:
        header = _has_header(rows, {role: columns[role] for role in ends}, is_one_mode)
    if header_row is None and header:
        header_row, names = 0, rows.row(0)
    if header_row is not None:
        if any(wanted[role] is None and names[at : at + 1] == [""] for role, at in columns.items()):
            raise rows.error(
                header_row, f"a column has no name; say which are {' and '.join(ends)}"
            )
        rows = rows.below(header_row)
    n_columns = rows.check_widths(len(names))

    cells = {role: _filled_column(rows, role, column) for role, column in columns.items()}
    if len(names) > max(columns.values()):
        _refuse_second_header(rows, cells, {role: names[at] for role, at in columns.items()})
    edges = [cells[role] for role in ends]
    if all(wanted[role] is None for role in ends) and header_row is None:
        _refuse_other_layouts(rows, edges, n_columns - len(columns), is_one_mode)
    if is_one_mode:
        _refuse_ids_as_decimals(rows, edges)
    if weight is not None:
        is_edge = request.is_edge(
            to_numbers(cells["weight"], rows.sep),
            lambda row, problem: rows.error(
                row, f"the weight {cells['weight'][row].as_py()!r} {problem}"
            ),
        )
        edges = [column.filter(is_edge) for column in edges]

    spare = [
        pa.array(
            rows.isolated.get(names[columns[role]], [])
            if rows.isolated and names[columns[role] :]
            else [],
            pa.large_string(),
        )
        for role in ends
    ]
    if is_one_mode:
        nodes, labels = to_nodes(*edges, *spare)
        found = Found.of(kind, nodes[:2], [labels], len(rows))
    else:
        sides = [to_nodes(*both) for both in zip(edges, spare, strict=True)]
        found = Found.of(
            kind, [nodes[0] for nodes, _ in sides], [labels for _, labels in sides], len(rows)
        )
    unused = [at for at in range(n_columns) if at not in columns.values()]
    return replace(found, ignored_columns=tuple(names[at] or at if names else at for at in unused))


def _titles(rows: Rows) -> int:
    """How many of the first rows have a single cell, above a row with more."""
    filled = (sum(map(bool, rows.row(row))) for row in range(min(TITLE_ROWS, len(rows))))
    return next((row for row, cells in enumerate(filled) if cells > 1), 0)


def _is_header(rows: Rows, row: int) -> bool:
    """Whether it has text above integers."""
    body = rows.below(row - 1)
    return any(
        not all_integers(cells[:1]) and _integers_below(cells) for cells in map(body.column, (0, 1))
    )


def _refuse_matrix(rows: Rows) -> None:
    """Its first two columns would read as edges."""
    lines = [rows.row(row)[1:] for row in range(1, min(TITLE_ROWS, len(rows)))]
    if len(lines) > 1 and min(map(len, lines)) >= MATRIX_COLUMNS:
        cells = pa.array([cell or "0" for line in lines for cell in line], pa.large_string())
        values = to_numbers(cells, rows.sep)
        if not np.isnan(values).any() and np.mean(values == 0) >= MATRIX_ZEROS:
            advice = 'give layout="matrix" (--layout matrix) or, if it lists edges, their columns'
            raise rows.error(1, f"{rows.quoted(1)} looks like a row of a matrix; {advice}")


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


def _refuse_other_layouts(rows: Rows, ends: list[Text], n_unused: int, is_one_mode: bool) -> None:
    """Some files have two first columns that read as edges, but are not."""
    if n_unused <= 0 or len(rows) < 2:
        return
    seconds, advice = _few_values(ends[1]), "if it lists edges, give their columns"
    if len(rows) == rows.widths.max() and {*seconds, *_few_values(ends[0])} <= {
        "0",
        "1",
    }:
        raise rows.error(0, f"{rows.quoted(0)} looks like a row of a matrix; {advice}")
    if is_one_mode and len(seconds) == 1:
        raise rows.error(0, f"every row has {seconds[0]!r} in its second column; {advice}")


def _few_values(column: Text) -> list[str]:
    """Its distinct values, or three of them."""
    few = column[:FIRST_CELLS].unique()
    values: list[str] = (few if len(few) >= 3 else column.unique())[:3].to_pylist()
    return values


def _refuse_ids_as_decimals(rows: Rows, ends: list[Text]) -> None:
    """pandas writes 2 as 2.0 in a column that once had a gap, and those would be two nodes."""
    for one, other in (ends, ends[::-1]):
        if len(one) and all_integers(one[:1]) and re.fullmatch(r"-?\d+\.0", other[0].as_py()):
            problem = "has an id with a decimal point beside one without; save both alike"
            raise rows.error(0, f"{rows.quoted(0)} {problem}")


def _has_header(rows: Rows, columns: dict[str, int], is_one_mode: bool) -> bool:
    ends = [_filled_column(rows, role, at, rows_checked=1) for role, at in columns.items()]
    firsts = [column[0].as_py() for column in ends]
    is_pandas_default = firsts == ["0", "1"]
    if len(rows) == 1 or (all(all_integers(end[:1]) for end in ends) and not is_pandas_default):
        return False
    if is_one_mode and any(_recurs(*columns) for columns in product(ends, ends)):
        return False
    if any(not all_integers(column[:1]) and _integers_below(column) for column in ends):
        return True
    if any(all_integers(column[:1]) and _integers_below(column) for column in ends):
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


def _filled_column(rows: Rows, role: str, column: int, rows_checked: int | None = None) -> Text:
    cells = rows.column(column)
    if (row := first(is_empty(cells[:rows_checked]))) is not None:
        raise rows.error(row, f"{rows.quoted(row)} has nothing in the {role} column")
    return cells


def _refuse_second_header(rows: Rows, cells: dict[str, Text], names: dict[str, str]) -> None:
    is_header = np.all([as_mask(pc.equal(cells[role], names[role])) for role in cells], axis=0)
    if (row := first(is_header)) is not None:
        raise rows.error(row, f"the header {rows.quoted(row)} stands here again; remove it")
