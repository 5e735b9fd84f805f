"""Files that would read as edges, and give a wrong graph."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._errors import InputError, first
from linkassess._labels import Labels
from linkassess._reading.cells import (
    FIRST_CELLS,
    Text,
    all_integers,
    as_mask,
    to_numbers,
)
from linkassess._reading.columns import SHOWN_NAMES, look_like_matrix
from linkassess._reading.margins import TOTAL
from linkassess._reading.request import Found
from linkassess._reading.rows import TITLE_ROWS, Rows

# A whole number as pandas or R writes it in a column of fractions.
WHOLE_FRACTION = r"^-?(\d+\.0+|\d(\.\d+)?e\+\d\d)$"
DATE = re.compile(r"(\d{4}([-/])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d))([ T]|$)")
FRACTION = re.compile(r"-?\d*[.,]\d+")
# In fewer rows, a column of nodes may well have no repeat.
ROWS_TO_REPEAT = 100


def refuse_matrix(rows: Rows) -> None:
    """Its first two columns would read as edges."""
    lines = [rows.row(row)[1:] for row in range(1, min(TITLE_ROWS, len(rows)))]
    width = min(map(len, lines), default=0)
    cells = pa.array([cell or "0" for line in lines for cell in line[:width]], pa.large_string())
    if look_like_matrix(to_numbers(cells, rows.sep).reshape(len(lines), width)):
        advice = 'give layout="matrix" (--layout matrix) or, if it lists edges, their columns'
        raise rows.error(1, f"{rows.quoted(1)} looks like a row of a matrix; {advice}")


def refuse_other_layouts(rows: Rows, ends: list[Text], n_unused: int, is_one_mode: bool) -> None:
    """Some files have two first columns that read as edges, but are not."""
    if n_unused <= 0 or len(rows) < 2:
        return
    seconds, advice = _few_values(ends[1]), "if it lists edges, give their columns"
    is_square = len(rows) == rows.widths.max()
    if is_square and {*seconds, *_few_values(ends[0])} <= {"0", "1"}:
        raise rows.error(0, f"{rows.quoted(0)} looks like a row of a matrix; {advice}")
    if is_one_mode and len(seconds) == 1:
        raise rows.error(0, f"every row has {seconds[0]!r} in its second column; {advice}")


def refuse_records(rows: Rows, found: Found, ends: dict[str, int], names: list[str]) -> None:
    """A log may begin with the number or the time of each record, and have its ends further on."""
    others = [cell for at, cell in enumerate(rows.row(0)) if at not in ends.values()]
    if all(FRACTION.fullmatch(cell) for cell in others):
        return
    for at, labels in zip(ends.values(), found.graph._labels, strict=True):
        if DATE.match(rows.row(0)[at]):
            problem = "holds dates"
        elif (
            ROWS_TO_REPEAT <= found.listed <= len(labels)
            and _count_distinct(rows, at) == found.rows
        ):
            problem = "differs in every row, as the number of a record does"
        else:
            continue
        column = repr(names[at]) if names else at
        columns = ", ".join(map(repr, (names or rows.row(0))[:SHOWN_NAMES]))
        raise InputError(
            f"{rows.name}: column {column} {problem}; say which columns are "
            f"{' and '.join(ends)} ({', '.join('--' + end for end in ends)}), among {columns}"
        )


def _count_distinct(rows: Rows, column: int) -> int:
    return len(
        pd.unique(rows.integers(column)) if rows.integer_tail else rows.column(column).unique()
    )


def _few_values(column: Text) -> list[str]:
    """Its distinct values, or three of them."""
    few = column[:FIRST_CELLS].unique()
    values: list[str] = (few if len(few) >= 3 else column.unique())[:3].to_pylist()
    return values


def refuse_second_header(rows: Rows, cells: dict[str, Text], names: dict[str, str]) -> None:
    if rows.integer_tail and all(map(str.isdecimal, names.values())):
        raise InputError("the tail could have this header")
    is_header = np.all([as_mask(pc.equal(cells[role], names[role])) for role in cells], axis=0)
    if (row := first(is_header)) is not None:
        raise rows.error(row, f"the header {rows.quoted(row)} stands here again; remove it")


def refuse_total(rows: Rows, ends: list[Text]) -> None:
    if len(rows) > 2 and TOTAL.search(ends[0][-1].as_py()):
        values, last = to_numbers(ends[1], rows.sep), len(rows) - 1
        if np.isclose(values[:last].sum(), values[last]):
            raise rows.error(last, f"{rows.quoted(last)} is a sum, not an edge; remove it")


def refuse_ids_as_fractions(name: str, labels: Labels) -> None:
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
