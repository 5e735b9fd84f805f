"""Edge lists: which row is the header, which columns are meant, and which rows are edges."""

import re
from itertools import product
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pyarrow.compute as pc

from linkassess._errors import InputError, InputTypeError, first
from linkassess._reading.cells import (
    Mask,
    Text,
    all_integers,
    as_mask,
    is_empty,
    to_numbers,
)
from linkassess._reading.rows import TITLE_ROWS, Rows

Column: TypeAlias = str | int

KNOWN_HEADERS = (["source", "target"], ["left", "right"], ["node", "group"], ["from", "to"])


def read_edges(
    rows: Rows,
    ends: dict[str, Column | None],
    weight: Column | None,
    min_weight: float | None,
    header: bool | None,
    *,
    is_one_mode: bool,
) -> tuple[list[Text], dict[str, int]]:
    """The cells at the two `ends` of each edge, and counts of what was left out."""
    if min_weight is not None and weight is None:
        raise InputError("min_weight needs weight, the column that it applies to")
    if rows.widths.max() == 1:
        raise rows.error(0, f"{rows.quoted(0)} is one column; give the separator as sep")
    wanted = {**ends, "weight": weight}
    header_row = _find_names(rows, wanted, header)
    if header is not False and (known := _known_ends(rows.row(header_row or 0), ends, weight)):
        wanted, header_row = wanted | known, header_row or 0
    names = [] if header_row is None else rows.row(header_row)
    columns = _positions(rows, wanted, names)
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
        is_edge = _heavy_enough(rows, cells["weight"], min_weight)
        edges = [column.filter(is_edge) for column in edges]
    left_out = {"light row": len(rows) - len(edges[0])}
    return edges, {**left_out, "other column": max(n_columns - len(columns), 0)}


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
        found = ", ".join(map(repr, rows.row(best)[:30]))
        raise rows.error(best, f"there is no column {missing[0]!r}; the columns are {found}")
    return best


def _positions(rows: Rows, wanted: dict[str, Column | None], names: list[str]) -> dict[str, int]:
    """The position of each column in use. An end that is not given takes the first free one."""
    columns, width = {}, int(rows.widths.max())
    for role, column in wanted.items():
        if isinstance(column, str):
            columns[role] = _position_of(rows, column.strip(), names)
        elif isinstance(column, Integral) and not isinstance(column, bool):
            if not 0 <= column < width:
                raise InputError(f"{rows.name}: no column {column}; they are 0 to {width - 1}")
            columns[role] = int(column)
        elif column is not None:
            raise InputTypeError(f"{role} must be a column's name or position, not {column!r}")
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{' and '.join(columns)} must be different columns")
    free = (position for position in range(3) if position not in columns.values())
    for role in wanted:
        if role not in columns and role != "weight":
            columns[role] = next(free)
    return columns


def _position_of(rows: Rows, name: str, names: list[str]) -> int:
    exact = [at for at, other in enumerate(names) if other == name]
    found = exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    if len(found) > 1:
        raise InputError(f"{rows.name}: columns {found} are all named {name!r}; give a position")
    return found[0]


def _known_ends(
    names: list[str], ends: dict[str, Column | None], weight: Column | None
) -> dict[str, int]:
    """The positions of the ends that were not given, if the names say which they are."""
    folded = [name.casefold() for name in names]
    taken = {c.strip().casefold() if isinstance(c, str) else c for c in (*ends.values(), weight)}
    wanting = [role for role, column in ends.items() if column is None]
    for pair in KNOWN_HEADERS:
        if set(pair) <= set(folded):
            free = [at for at in map(folded.index, pair) if taken.isdisjoint({at, folded[at]})]
            if len(free) == len(wanting):
                return dict(zip(wanting, free, strict=True))
    return {}


def _refuse_other_layouts(rows: Rows, ends: list[Text], n_unused: int, is_one_mode: bool) -> None:
    """Some files have two first columns that read as edges, but are not."""
    if n_unused <= 0 or len(rows) < 2:
        return
    seconds, advice = ends[1].unique()[:3].to_pylist(), "if it lists edges, give their columns"
    if len(rows) == rows.widths.max() and {*seconds, *ends[0].unique()[:3].to_pylist()} <= {
        "0",
        "1",
    }:
        raise rows.error(0, f"{rows.quoted(0)} looks like a row of a matrix; {advice}")
    if is_one_mode and len(seconds) == 1:
        raise rows.error(0, f"every row has {seconds[0]!r} in its second column; {advice}")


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


def _heavy_enough(rows: Rows, cells: Text, min_weight: float | None) -> Mask:
    weights = to_numbers(cells, rows.sep)
    if (row := first(np.isnan(weights))) is not None:
        raise rows.error(row, f"the weight {cells[row].as_py()!r} is not a number")
    if min_weight is None and (row := first(weights < 0)) is not None:
        problem = "is negative; say with min_weight which weights are edges"
        raise rows.error(row, f"the weight {cells[row].as_py()} {problem}")
    is_edge: Mask = (weights != 0) & (weights >= (min_weight or 0))
    return is_edge
