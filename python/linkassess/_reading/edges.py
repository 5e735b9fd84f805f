"""Edge lists: which row is the header, which columns are meant, and which rows are edges."""

from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._errors import InputError, first
from linkassess._graph.base import Kind
from linkassess._labels import Labels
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
from linkassess._reading.columns import known_ends, look_like_matrix, no_such_column, positions
from linkassess._reading.matrix import TOTAL
from linkassess._reading.request import Column, Found, Request
from linkassess._reading.rows import TITLE_ROWS, Rows

# A whole number as pandas or R writes it in a column of fractions.
WHOLE_FRACTION = r"^-?(\d+\.0+|\d(\.\d+)?e\+\d\d)$"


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
    header_row, names = _header(rows, request, kind)
    if header is not False:
        wanted |= known_ends(names, ends, weight)
    columns = positions(
        rows.name,
        wanted,
        names,
        int(rows.widths.max()),
        has_row_names=header_row is not None and len(names) > rows.widths[header_row],
    )
    if all(wanted[role] is None for role in ends):
        _refuse_matrix(rows)
    if (
        header_row is None
        and header is None
        and _has_header(rows, {role: columns[role] for role in ends}, is_one_mode)
    ):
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
    _refuse_total(rows, edges)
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
    for labels in found.graph._labels[: 1 if is_one_mode else 2]:
        _refuse_ids_as_fractions(rows.name, labels)
    unused = [at for at in range(n_columns) if at not in columns.values()]
    return replace(found, ignored_columns=tuple(names[at] or at if names else at for at in unused))


def _header(rows: Rows, request: Request, kind: Kind) -> tuple[int | None, list[str]]:
    """The row and the names of a header that is certain before the columns are known."""
    ends, top = request.ends(kind), rows.titles()
    row = _find_names(rows, {**ends, "weight": request.weight}, request.header)
    if row is None and request.header is not False:
        is_known = bool(known_ends(rows.row(top), ends, request.weight))
        if (
            request.header
            or is_known
            or (top and _is_header(rows, top))
            or (len(rows) > top + 1 and _has_row_names(rows, top))
        ):
            row = top
    if row is None:
        return None, []
    return row, ["row name"] * _has_row_names(rows, row) + rows.row(row)


def _is_header(rows: Rows, row: int) -> bool:
    """Whether it has text above integers."""
    body = rows.below(row - 1)
    return any(
        not all_integers(cells[:1]) and _integers_below(cells) for cells in map(body.column, (0, 1))
    )


def _refuse_matrix(rows: Rows) -> None:
    """Its first two columns would read as edges."""
    lines = [rows.row(row)[1:] for row in range(1, min(TITLE_ROWS, len(rows)))]
    width = min(map(len, lines), default=0)
    cells = pa.array([cell or "0" for line in lines for cell in line[:width]], pa.large_string())
    if look_like_matrix(to_numbers(cells, rows.sep).reshape(len(lines), width)):
        advice = 'give layout="matrix" (--layout matrix) or, if it lists edges, their columns'
        raise rows.error(1, f"{rows.quoted(1)} looks like a row of a matrix; {advice}")


def _has_row_names(rows: Rows, header_row: int) -> bool:
    """R quotes its header, and leaves out the name of a first column of row names."""
    body, n_names = rows.below(header_row), rows.widths[header_row]
    if not (rows.is_top_quoted and (body.widths == n_names + 1).all()):
        return False
    return (
        len(body.column(0).unique()) == len(body) and not is_empty(body.column(int(n_names))).all()
    )


def _refuse_total(rows: Rows, ends: list[Text]) -> None:
    if len(rows) > 2 and TOTAL.fullmatch(ends[0][-1].as_py()):
        *values, last = to_numbers(ends[1], rows.sep)
        if np.isclose(sum(values), last):
            raise rows.error(
                len(rows) - 1, f"{rows.quoted(len(rows) - 1)} is a sum, not an edge; remove it"
            )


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


def _refuse_ids_as_fractions(name: str, labels: Labels) -> None:
    """pandas may write 2 as 2.0, and R 100000 as 1e+05, which would make a second node."""
    if labels.dtype.kind == "i" or not len(labels):
        return
    is_fraction = np.asarray(labels.str.match(WHOLE_FRACTION))
    if is_fraction.any() and all_integers(pa.array(labels[~is_fraction], pa.large_string())):
        fractions = labels[is_fraction]
        if (at := first(fractions.astype(float).map("{:.0f}".format).isin(labels))) is not None:
            raise InputError(
                f"{name}: the id {fractions[at]!r} also stands as a plain integer; save both alike"
            )


def _has_header(rows: Rows, columns: dict[str, int], is_one_mode: bool) -> bool:
    ends = [_filled_column(rows, role, at, rows_checked=1) for role, at in columns.items()]
    firsts = [column[0].as_py() for column in ends]
    is_pandas_default = firsts == ["0", "1"]
    if len(rows) == 1 or (all(all_integers(end[:1]) for end in ends) and not is_pandas_default):
        return False
    if is_pandas_default and all(map(_integers_below, ends)):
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


def _filled_column(rows: Rows, role: str, column: int, rows_checked: int | None = None) -> Text:
    cells = rows.column(column)
    if (row := first(is_empty(cells[:rows_checked]))) is not None:
        raise rows.error(row, f"{rows.quoted(row)} has nothing in the {role} column")
    return cells


def _refuse_second_header(rows: Rows, cells: dict[str, Text], names: dict[str, str]) -> None:
    is_header = np.all([as_mask(pc.equal(cells[role], names[role])) for role in cells], axis=0)
    if (row := first(is_header)) is not None:
        raise rows.error(row, f"the header {rows.quoted(row)} stands here again; remove it")
