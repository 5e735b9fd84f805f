"""Excel's .xlsx, by openpyxl. A sheet is a table, and a second may list isolated nodes."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from linkassess._errors import InputError, LinkAssessError, TooLargeError, extra
from linkassess._formats.labels import edge_tables, end_names, isolated, with_cell_labels
from linkassess._graph import AnyGraph
from linkassess._memory import check_memory
from linkassess._reading.file import SMALLER_FILE, File
from linkassess._reading.request import COLUMN_OPTIONS, Column, Found, Request
from linkassess._reading.rows import Rows
from linkassess._reading.table import read_rows

with extra("excel"):
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

ISOLATED = "isolated nodes"
MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 2**20, 2**14, 2**15 - 1
# Excel keeps 15 digits of a number.
MAX_INTEGER = 10**15 - 1
# A cell with a formula and no value, other than an empty text.
UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
MEMORY_A_BYTE, BYTES_A_CELL = 6, 40


def read(file: File, request: Request) -> Found:
    request.only("an Excel file", *COLUMN_OPTIONS, "min_weight", "header", "row_labels", "sheet")
    try:
        # It warns of styles and charts that it skips.
        with warnings.catch_warnings(action="ignore"):
            lines, spare = _sheets(file, request.sheet)
    except LinkAssessError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        problem = (
            "unpack it first" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        )
        raise InputError(f"{file.name}: not readable as an .xlsx workbook: {problem}") from None

    # A table need not begin in the first column.
    margin = min(
        (next(at for at, cell in enumerate(line) if cell) for line in lines if line), default=0
    )
    width = max(map(len, lines), default=0)
    check_memory(f"reading {file.name}", BYTES_A_CELL * width * len(lines), SMALLER_FILE)
    if request.layout == "matrix":
        first_row = next((at for at, line in enumerate(lines) if line), 0)
        lines = [
            line + [""] * (width - len(line)) if at >= first_row else []
            for at, line in enumerate(lines)
        ]
    cells = pa.array([line[margin:] for line in lines], pa.large_list(pa.large_string()))
    rows = Rows.of_lists(file.name, cells)
    if spare and request.layout == "edges":
        columns = zip_longest(*spare, fillvalue="")
        rows = replace(
            rows, isolated={name: list(filter(None, labels)) for name, *labels in columns}
        )
    return read_rows(rows, request)


def _sheets(file: File, wanted: Column | None) -> tuple[list[list[str]], list[list[str]]]:
    """The lines of the wanted sheet, and those of the isolated nodes."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_memory(f"reading {file.name}", MEMORY_A_BYTE * size, SMALLER_FILE)
        parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        if any(UNCALCULATED.search(archive.read(name)) for name in parts):
            raise InputError(
                f"{file.name}: a formula has no saved value; save the file from a spreadsheet"
            )
    book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
    spare = sheets.pop(ISOLATED, None) if len(sheets) > 1 else None

    if wanted is None:
        # A sheet of notes has no row of two cells.
        filled = (
            name
            for name, sheet in sheets.items()
            if any(sum(map(bool, _line(row))) > 1 for row in sheet.values)
        )
        chosen = list(filled) or list(sheets)[:1]
    else:
        keys = [(at, name.casefold()) for at, name in enumerate(sheets)]
        key = wanted.strip().casefold() if isinstance(wanted, str) else wanted
        chosen = [
            name for name, both in zip(sheets, keys, strict=True) if key in both or str(key) == name
        ][:1]
    if len(chosen) != 1:
        problem = "say with sheet (--sheet) which to read" if chosen else f"none is {wanted!r}"
        raise InputError(f"{file.name}: its sheets are {', '.join(map(repr, sheets))}; {problem}")
    lines, nodes = (
        list(map(_line, sheet.values if sheet else ())) for sheet in (sheets[chosen[0]], spare)
    )
    return lines, nodes


def _line(values: Iterable[Any]) -> list[str]:
    cells = list(map(_text, values))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _text(value: Any) -> str:
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    _check_size(graph.n_edges, 2)
    graph = with_cell_labels(graph)
    sheets = {"edges": edge_tables(graph)}
    if any(map(len, sides := isolated(graph))):
        columns = {
            name: pd.Series(side, dtype=object)
            for name, side in zip(end_names(graph._kind), sides, strict=False)
        }
        sheets[ISOLATED] = iter([pd.DataFrame(columns)])
    _write_sheets(sheets, file)


def write_tables(tables: Iterable[pd.DataFrame], file: BinaryIO, _ending: str) -> None:
    _write_sheets({"table": tables}, file)


def _write_sheets(sheets: dict[str, Any], file: BinaryIO) -> None:
    # All is checked first, since openpyxl leaves files behind if it is stopped.
    contents: dict[str, list[Any]] = {}
    for title, tables in sheets.items():
        lines = contents[title] = []
        for table in tables:
            _check_size(max(len(lines) - 1, 0) + len(table), table.shape[1])
            head = [] if lines else [table.columns]
            lines += (
                [*map(_value, line)] for line in [*head, *table.itertuples(index=False, name=None)]
            )
    book = openpyxl.Workbook(write_only=True)
    for title, lines in contents.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(
                [_text_cell(sheet, value) if isinstance(value, str) else value for value in line]
            )
    book.save(file)


def _check_size(rows: int, columns: int) -> None:
    if rows >= MAX_ROWS or columns > MAX_COLUMNS:
        limit = f"{MAX_ROWS - 1:,} rows and {MAX_COLUMNS:,} columns"
        raise TooLargeError(
            f"a sheet holds {limit}, not {rows:,} and {columns:,}; write CSV or Parquet"
        )


def _value(value: Any) -> Any:
    if pd.isna(value) or value == "":
        return None
    if isinstance(value, float) or (isinstance(value, int) and abs(value) <= MAX_INTEGER):
        return value
    if len(text := str(value)) > MAX_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise InputError(f"a cell of a sheet cannot hold the label {text[:60]!r}; write Parquet")
    return text


def _text_cell(sheet: Any, text: str) -> Any:
    """Otherwise `=SUM(A1)` would be a formula, and `#N/A` an error."""
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
