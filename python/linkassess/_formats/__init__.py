"""A module for each format, with its `read` and `write`. Text is read in `_reading`."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from linkassess._errors import InputError, check_choice
from linkassess._files import Destination, as_path, format_of, opened_whole
from linkassess._graph import AnyGraph

TABLE_FORMATS = {
    ".csv": "text",
    ".tsv": "text",
    ".txt": "text",
    ".parquet": "parquet",
    ".xlsx": "excel",
}
GRAPH_FORMATS = TABLE_FORMATS | {
    ".graphml": "graphml",
    ".mtx": "matrix_market",
    ".net": "pajek",
    ".konect": "konect",
}


def ending_of(path: Path) -> str:
    """KONECT marks its files at the start of their names."""
    ending = format_of(path)
    return ".konect" if path.name.startswith("out.") and ending not in GRAPH_FORMATS else ending


def write_tables(tables: Iterable[pd.DataFrame], file: BinaryIO, ending: str) -> None:
    """The parts of one table, as they come. There is at least one."""
    import_module(f"{__name__}.{TABLE_FORMATS[ending]}").write_tables(tables, file, ending)


def write_graph(graph: AnyGraph, path: Destination, layout: str) -> None:
    if (ending := ending_of(as_path(path))) not in GRAPH_FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(GRAPH_FORMATS)}")
    check_choice("layout", layout, ("edges", "matrix"))
    module = import_module(f"{__name__}.{GRAPH_FORMATS[ending]}")
    if layout == "matrix" and GRAPH_FORMATS[ending] not in ("text", "excel"):
        raise InputError(f"{path}: only delimited text and Excel files have a choice of layout")
    with opened_whole(path, [graph._origin]) as file:
        if layout == "matrix":
            from linkassess._formats.labels import matrix_tables

            write_tables(matrix_tables(graph), file, ending)
        else:
            module.write(graph, file, ending)
