"""What stands around the values of a matrix: titles, labels, notes and totals."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._arrays import Floats
from linkassess._errors import InputError
from linkassess._labels import Labels
from linkassess._reading.cells import Indices, Mask, Text, all_integers, is_empty, to_numbers
from linkassess._reading.rows import TITLE_ROWS, Rows

TOTAL = re.compile(r"\b(?:totals?|sum|richness)\b|^all$", re.IGNORECASE)
NOTE = re.compile(r":|^\*|(\S+\s+){4}")
WORD, ANSWERS = r"\pL{3}", r"(?i)^(yes|true|false|present|absent|nan|null|none|missing)$"


def to_values(cells: Text, sep: str) -> Floats:
    """As `to_numbers`, and a cross means present."""
    values = to_numbers(cells, sep)
    if np.isnan(values).any():
        values = np.where(pc.equal(pc.ascii_lower(cells), "x"), 1, values)
    return values


def below_titles(rows: Rows) -> Rows:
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


def labelled(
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
    return bool((np.isnan(to_values(cells, sep)) & ~is_empty(cells)).any())


def above_notes(body: Rows) -> Rows:
    """Without some last rows of one cell, from one that follows a gap and reads as a remark."""
    first_note = None
    for row in range(len(body) - 1, max(len(body) - TITLE_ROWS, 0), -1):
        label, *values = body.row(row)
        if any(values):
            break
        if body.lines[row] > body.lines[row - 1] + 1 and NOTE.search(label):
            first_note = row
    return body if first_note is None else body.above(first_note)


def label_columns(body: Rows, width: int) -> int:
    """The first, and those after it that describe most rows in words, as a species' family does."""
    for column in range(1, min(width, TITLE_ROWS)):
        cells = body.column(column)
        words, answers = (pc.match_substring_regex(cells, pattern) for pattern in (WORD, ANSWERS))
        has_values = answers.true_count or not np.isnan(to_values(cells, body.sep)).all()
        if has_values or 2 * words.true_count <= len(body):
            return column
    return 1


def naming_column(body: Rows, names: list[str]) -> int:
    """Among the first few, past an export's row numbers and past groups such as families."""
    for column, name in enumerate(names[:-1]):
        cells = body.column(column)
        is_index = not name and all_integers(cells)
        if not is_index and 2 * len(cells.unique()) > len(body):
            return column
    return len(names) - 1


def totals(sides: list[Labels], places: list[Indices], values: Floats) -> list[Mask]:
    """The rows and the columns that are named as totals, and sum up or count others."""
    named = [np.asarray(side.astype(str).str.contains(TOTAL), bool) for side in sides]
    found = [np.zeros(len(side), bool) for side in sides]
    for side in (side for side in (0, 1) if named[side].any()):
        along, across, width = places[side], places[1 - side], len(sides[1 - side])
        is_named = named[side][along]
        own = np.zeros((named[side].sum(), width))
        own[np.cumsum(named[side])[along[is_named]] - 1, across[is_named]] = values[is_named]
        # Between two such rows, and before and after them all.
        spans, plain = np.zeros((len(own) + 1, width)), ~is_named
        np.add.at(spans, (np.cumsum(named[side])[along[plain]], across[plain]), values[plain])
        sums, counts = spans.sum(axis=0), np.bincount(across, (values > 0) & plain, width)
        # Where two totals cross, the cell may hold anything.
        is_compared = ~named[1 - side]
        for others in (sums, counts, spans[:-1], spans[1:], sums + own.sum(axis=0) - own):
            found[side][named[side]] |= np.isclose(own, others)[:, is_compared].all(axis=1)
    return found
