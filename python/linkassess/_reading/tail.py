"""The bulk of a large file, if it is regular enough for Arrow's CSV reader or ours of integers.

That is many times quicker than splitting line by line, but knows no comments, runs of spaces or
ragged rows. So it is used only where both ways must give the same cells.
"""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkassess import _core
from linkassess._reading.cells import Indices
from linkassess._reading.splitting import SPACES
from linkassess._resources import Effort

WHITESPACE = b" \t\v\f\x1c\x1d\x1e\x1f"


def integer_rows(data: bytes, start: int, sep: str) -> list[Indices] | None:
    """The lines from `start` on, as some matrices, if they have nothing but plain integers."""
    delimiter, width = _first_line(data, start, sep)
    if not width or delimiter.isdecimal():
        return None
    parts = _core.integer_rows(data, start, ord(delimiter), width, Effort().resources())
    return parts and [part.reshape(-1, width) for part in parts]


def regular_columns(data: bytes, start: int, sep: str) -> list[Any] | None:
    """The trimmed cells of the lines from `start` on, by column."""

    def has(byte: int) -> bool:
        return data.find(byte, start) >= 0

    delimiter, width = _first_line(data, start, sep)
    if not width:
        return None
    has_spaces = any(has(byte) for byte in WHITESPACE if byte != ord(delimiter))
    if has_spaces and sep == SPACES:
        return None
    names = list(map(str, range(width)))
    try:
        columns: list[Any] = csv.read_csv(
            pa.py_buffer(data)[start:],
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=delimiter, quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        return None

    if sep == SPACES:
        lengths = [pc.min_max(pc.binary_length(column)).as_py() for column in columns]
        if any(length["min"] == 0 < length["max"] for length in lengths):
            return None
        columns = [column for column, length in zip(columns, lengths, strict=True) if length["max"]]
    if not columns or (any(map(has, b"#%")) and _has_comment(columns[0])):
        return None
    if has(ord('"')):
        if data.count(b'"', start) != 2 * sum(map(_count_quoted, columns)):
            return None
        columns = [pc.ascii_trim(column, '"') for column in columns]
    if has_spaces or not data.isascii():
        columns = list(map(pc.utf8_trim_whitespace, columns))
    return columns


def _first_line(data: bytes, start: int, sep: str) -> tuple[str, int]:
    """Its delimiter and its cells; none, unless the delimiter is one byte."""
    line = data[start : data.find(b"\n", start)]
    delimiter = "\t" if sep == SPACES and b"\t" in line else sep
    return delimiter, line.count(ord(delimiter)) + 1 if len(delimiter.encode()) == 1 else 0


def _has_comment(first_column: Any) -> bool:
    return bool(pc.any(pc.match_substring_regex(first_column, r"^\s*[#%]+([ \t]|$)")).as_py())


def _count_quoted(column: Any) -> int:
    is_quoted = pc.and_(pc.starts_with(column, '"'), pc.ends_with(column, '"'))
    count: int = pc.sum(pc.and_(is_quoted, pc.greater(pc.binary_length(column), 1))).as_py()
    return count
