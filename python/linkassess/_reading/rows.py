"""Delimited text as rows of trimmed cells, each row with its line number."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._errors import InputError, first
from linkassess._memory import check_memory
from linkassess._reading.cells import Indices, Text, is_empty, plain_integers
from linkassess._reading.file import SMALLER_FILE, File
from linkassess._reading.splitting import SAMPLE_LINES, Records, split
from linkassess._reading.tail import integer_rows, regular_columns

# How far down a header may stand, under titles and notes.
TITLE_ROWS = 20
# The head is split the slow way, so it is shorter where lines are.
HEAD_BYTES, NARROW_HEAD_BYTES = 2**18, 2**15
BYTES_A_CHARACTER, BYTES_A_LINE = 8, 150


@dataclass(frozen=True)
class Rows:
    """The rows that are neither blank nor comments."""

    name: str
    sep: str
    # All cells, row after row.
    cells: Text
    starts: Indices
    widths: Indices
    lines: Indices
    # The place of each row if rows of empty cells count too.
    places: Indices
    n_comments: int
    is_top_quoted: bool

    # In a large, regular file: the rows after all those, by column. They have no line numbers.
    tail: list[Text] = field(default_factory=list)
    # In place of that, if they are plain integers. Only `integers` sees them, as no check needs to.
    integer_tail: list[Indices] = field(default_factory=list)
    # Nodes that a second table lists, by the name of their column in this one.
    isolated: dict[str, list[str]] = field(default_factory=dict)

    @staticmethod
    def read(
        file: File, sep: str | None, *, ragged: bool = False, sure_of_top: bool = False
    ) -> Rows:
        if (kind := file.format()) not in ("text", "konect"):
            raise InputError(f"{file.name}: this must be delimited text, and not {kind.title()}")
        return Rows.split(file.name, file.text(), sep, ragged=ragged, sure_of_top=sure_of_top)

    @staticmethod
    def read_regular(file: File, sep: str | None, *, sure_of_top: bool) -> Rows | None:
        """The same with a `tail`, if the file is long and its rows have one width."""
        check_memory(f"reading {file.name}", BYTES_A_CHARACTER * len(file.data), SMALLER_FILE)
        data = file.utf8()
        is_narrow = data.count(b"\n", 0, NARROW_HEAD_BYTES) > 2 * SAMPLE_LINES
        end = data.find(b"\n", NARROW_HEAD_BYTES if is_narrow else HEAD_BYTES) + 1
        if not 0 < end < len(data):
            return None
        head = Rows.split(file.name, data[:end].decode(), sep, sure_of_top=sure_of_top)
        # Quotes that the head has kept would be stripped from the tail.
        if len(head) <= SAMPLE_LINES or pc.any(pc.starts_with(head.cells, '"')).as_py():
            return None
        if np.median(head.widths) != (width := head.widths.max()) or width < 2:
            return None
        if (parts := integer_rows(data, end, head.sep)) and parts[0].shape[1] == width:
            return replace(head, integer_tail=parts)
        tail = regular_columns(data, end, head.sep)
        return replace(head, tail=tail) if tail and len(tail) == width else None

    @staticmethod
    def split(
        name: str,
        text: str,
        sep: str | None,
        *,
        ragged: bool = False,
        sure_of_top: bool = False,
        first_line: int = 1,
    ) -> Rows:
        needed = BYTES_A_CHARACTER * len(text) + BYTES_A_LINE * text.count("\n")
        check_memory(f"reading {name}", needed, SMALLER_FILE)
        records = split(name, text, sep, ragged=ragged, sure_of_top=sure_of_top)
        return Rows._of(name, records._replace(first_lines=records.first_lines + (first_line - 1)))

    @staticmethod
    def of_lists(name: str, lists: Any) -> Rows:
        """From an Arrow array with a list of cells for each line."""
        return Rows._of(name, Records(lists, np.arange(1, len(lists) + 1), "\t", 0))

    @staticmethod
    def _of(name: str, records: Records) -> Rows:
        lists, lines, sep, n_comments, is_top_quoted = records
        cells = pc.utf8_trim_whitespace(lists.flatten())
        offsets = lists.offsets.to_numpy().astype(np.int64)
        filled_before = np.concatenate([[0], np.cumsum(~is_empty(cells))])
        kept = np.diff(filled_before[offsets]) > 0
        if not kept.any():
            raise InputError(f"{name}: the file has no data")
        starts, widths = offsets[:-1][kept], np.diff(offsets)[kept]
        places = np.cumsum(kept | (np.diff(offsets) > 1))[kept]
        return Rows(
            name, sep, cells, starts, widths, lines[kept], places, n_comments, is_top_quoted
        )

    def __len__(self) -> int:
        return len(self.starts) + (len(self.tail[0]) if self.tail else 0)

    def below(self, row: int) -> Rows:
        """The rows after a header."""
        if row + 1 == len(self) and not self.isolated:
            raise self.error(row, "there is no data below this header")
        return self._picked(slice(row + 1, None))

    def above(self, row: int) -> Rows:
        """The rows before some notes, which count as comments."""
        cells, n_comments = self.cells[: self.starts[row]], self.n_comments + len(self) - row
        return replace(self._picked(slice(row)), cells=cells, n_comments=n_comments)

    def _picked(self, rows: slice) -> Rows:
        by_row = ("starts", "widths", "lines", "places")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    def row(self, row: int) -> list[str]:
        if row >= len(self.starts):
            raise InputError("a mistake in the tail has no line")
        cells: list[str] = self.cells.slice(self.starts[row], self.widths[row]).to_pylist()
        return cells

    def column(self, column: int) -> Text:
        """One cell of each row; an empty one where the row is too short."""
        places = pa.array(self.starts + column, mask=self.widths <= column)
        cells = self.cells.take(places).fill_null("")
        if not self.tail:
            return cells
        return pa.chunked_array([cells.cast(pa.string()), *self.tail[column].chunks])

    def integers(self, column: int) -> Indices:
        """One cell of each row, and of the `integer_tail`."""
        if (head := plain_integers(self.column(column))) is None:
            raise InputError("the head is not like the tail")
        return np.concatenate([head, *(part[:, column] for part in self.integer_tail)])

    def filled_column(self, role: str, column: int, rows_checked: int | None = None) -> Text:
        cells = self.column(column)
        if (row := first(is_empty(cells[:rows_checked]))) is not None:
            raise self.error(row, f"{self.quoted(row)} has nothing in the {role} column")
        return cells

    def filled_cells(self, first_column: int) -> tuple[Text, Indices, Indices]:
        """The cells from a column on that are not empty, with the row and column of each."""
        places = np.flatnonzero(~is_empty(self.cells))
        places = places[places >= (self.starts[0] if len(self.starts) else len(self.cells))]
        rows = np.searchsorted(self.starts, places, side="right") - 1
        columns = places - self.starts[rows]
        wanted = columns >= first_column
        return self.cells.take(places[wanted]), rows[wanted], columns[wanted]

    def titles(self) -> int:
        """How many of the first rows have a single cell, above a row with more."""
        filled = (sum(map(bool, self.row(row))) for row in range(min(TITLE_ROWS, len(self))))
        return next((row for row, cells in enumerate(filled) if cells > 1), 0)

    def check_widths(self, n_names: int = 0) -> int:
        """The number of columns. A longer row has a separator inside a label, and is refused."""
        n_columns = n_names or max(int(self.widths[0]), int(np.median(self.widths)), 2)
        if (self.tail or self.integer_tail) and self.widths.max() > n_columns:
            raise InputError("a long row in the tail has no line")
        if self.widths.max(initial=0) > n_columns and len(
            too_long := self.filled_cells(n_columns)[1]
        ):
            norm = "the header" if n_names else "other rows"
            problem = f"has more cells than the {n_columns} of {norm}; is {self.sep!r} in a label?"
            if not n_names and len(np.unique(self.widths)) > 2:
                problem += ' If each line is a basket, give layout="baskets" (--layout baskets)'
            raise self.error(too_long[0], f"{self.quoted(too_long[0])} {problem}")
        return n_columns

    def error(self, row: int | np.integer, problem: str) -> InputError:
        self.row(int(row))
        return InputError(f"{self.name}, line {self.lines[row]}: {problem}")

    def quoted(self, row: int | np.integer) -> str:
        text = self.sep.join(self.row(int(row)))
        return repr(text if len(text) <= 60 else text[:57] + "...")
