"""The bulk of a large file, if it is regular enough for Arrow's parallel CSV reader.

That is many times quicker than splitting line by line, but knows no comments, runs of spaces or
ragged rows. So it is used only where both ways must give the same cells.
"""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkassess._reading.splitting import SPACES

WHITESPACE = b" \t\v\f\x1c\x1d\x1e\x1f"


def regular_columns(data: bytes, start: int, sep: str) -> list[Any] | None:
    """The trimmed cells of the lines from `start` on, by column."""

    def has(byte: int) -> bool:
        return data.find(byte, start) >= 0

    first_line = data[start : data.find(b"\n", start)]
    delimiter = "\t" if sep == SPACES and b"\t" in first_line else sep
    if len(delimiter.encode()) != 1:
        return None
    has_spaces = any(has(byte) for byte in WHITESPACE if byte != ord(delimiter))
    if has_spaces and sep == SPACES:
        return None
    names = list(map(str, range(first_line.count(delimiter.encode()) + 1)))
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
    if not columns or (any(map(has, b"#%")) and _any_match(columns[0], r"^\s*[#%]+([ \t]|$)")):
        return None
    if has(ord('"')):
        if any(_any_match(column, r'^[^"]+"|^"[^"]*$|^"[^"]*".') for column in columns):
            return None
        columns = [pc.ascii_trim(column, '"') for column in columns]
    if has_spaces or not data.isascii():
        columns = list(map(pc.utf8_trim_whitespace, columns))
    return columns


def _any_match(column: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())
