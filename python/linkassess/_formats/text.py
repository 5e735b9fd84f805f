"""Writes delimited text."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkassess._formats.labels import edge_tables, isolated, with_cell_labels
from linkassess._graph import AnyGraph
from linkassess._labels import Nodes
from linkassess._log import logger

EDGES_A_WRITE = 2**20


def write(graph: AnyGraph, file: BinaryIO, ending: str) -> None:
    if lost := sum(map(len, isolated(graph))):
        logger.warning(f"a list of edges cannot hold the nodes without one: {lost:,} are left out")
    write_tables(edge_tables(with_cell_labels(graph)), file, ending)


def write_tables(tables: Iterable[pd.DataFrame], file: BinaryIO, ending: str) -> None:
    sep = "," if ending == ".csv" else "\t"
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


def _write(table: Any, file: BinaryIO, sep: str) -> None:
    # Arrow quotes all text or none. Any other separator in a bare label could mislead a reader.
    texts = (column.unique() for column in table.columns if "string" in str(column.type))
    is_plain = not any(
        pc.match_substring_regex(t, '^[#% ]| $|["\r\n\t,;|]').true_count for t in texts
    )
    quoting = "none" if is_plain else "needed"
    csv.write_csv(
        table, file, csv.WriteOptions(include_header=False, delimiter=sep, quoting_style=quoting)
    )
