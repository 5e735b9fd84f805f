"""Writes delimited text."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkassess._formats.labels import end_names, isolated, with_cell_labels
from linkassess._formats.lines import Picked, write_lines
from linkassess._graph import AnyGraph
from linkassess._labels import Labels, Nodes
from linkassess._log import logger
from linkassess._reading.cells import Text, as_text_array

EDGES_A_WRITE, ROWS_A_BATCH = 2**20, 2**14
# Any other separator in a bare label could mislead a reader.
NEEDS_QUOTES = '^[#% ]| $|["\r\n\t,;|]'


def write(graph: AnyGraph, file: BinaryIO, ending: str) -> None:
    if lost := sum(map(len, isolated(graph))):
        logger.warning(f"a list of edges cannot hold the nodes without one: {lost:,} are left out")
    sep, sides = _separator(ending), list(map(_as_cells, with_cell_labels(graph)._sides()))
    file.write(f"{sep.join(end_names(graph._kind))}\n".encode())
    source, target = map(Picked, (sides[0], sides[-1]), graph._ends)
    write_lines(file, graph.n_edges, source, sep, target, "\n")


def write_tables(tables: Iterable[pd.DataFrame], file: BinaryIO, ending: str) -> None:
    sep = _separator(ending)
    for number, table in enumerate(tables):
        if number == 0:
            _write(
                pa.Table.from_arrays([[name] for name in table.columns], list(table.columns)),
                file,
                sep,
            )
        _write(pa.Table.from_pandas(table, preserve_index=False, nthreads=1), file, sep)


def write_numbers(file: BinaryIO, *ends: Nodes) -> None:
    """A line for each edge, with its nodes numbered from 1."""
    for start in range(0, len(ends[0]), EDGES_A_WRITE):
        columns = [end[start : start + EDGES_A_WRITE] + np.uint32(1) for end in ends]
        _write(pa.Table.from_arrays(columns, ["source", "target"]), file, " ")


def _separator(ending: str) -> str:
    return "," if ending == ".csv" else "\t"


def _needs_quotes(cells: Text) -> bool:
    """Like Arrow, we quote all text or none."""
    return bool(pc.match_substring_regex(cells, NEEDS_QUOTES).true_count)


def _as_cells(labels: Labels) -> Text:
    cells = as_text_array(labels)
    if labels.dtype.kind in "iu" or not _needs_quotes(cells):
        return cells
    return pc.replace_substring_regex(pc.replace_substring(cells, '"', '""'), "(?s)^.*$", r'"\0"')


def _write(table: Any, file: BinaryIO, sep: str) -> None:
    texts = (column.unique() for column in table.columns if "string" in str(column.type))
    quoting = "needed" if any(map(_needs_quotes, texts)) else "none"
    options = {"batch_size": ROWS_A_BATCH, "delimiter": sep, "quoting_style": quoting}
    csv.write_csv(table, file, csv.WriteOptions(include_header=False, **options))
