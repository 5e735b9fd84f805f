"""Where tables go, as they come: to a terminal, a pipe or a file. And where summaries go."""

import logging
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

import click
import pandas as pd

from linkassess._errors import FileError, InputError, extra
from linkassess._files import as_path, check_spares, format_of, opened_whole, written_whole
from linkassess._formats import GRAPH_FORMATS, TABLE_FORMATS, ending_of, write_tables
from linkassess._formats.labels import edge_tables
from linkassess._graph import AnyGraph
from linkassess._log import logger

FIGURE_FORMATS = (".png", ".svg", ".pdf")
LABEL_COLUMNS = ("source", "target", "left", "right", "node", "a", "b", "c")
NUMBER_FORMATS = {
    "expected": ".2f",
    "std": ".2f",
    "z": ".1f",
    "pvalue": ".2g",
    "adjusted": ".2g",
    "sign": "+d",
    "samples_needed": ",d",
    **dict.fromkeys(["ppv_k", "local_ppv_k", "ndcg", "auc"], ".3f"),
}


def start_reporting(quiet: bool) -> bool | None:
    """Send summaries to standard error until the command ends, and return its `progress`."""
    level = logging.WARNING if quiet else logging.INFO
    click.get_current_context().with_resource(_summaries_on_stderr(level))
    return False if quiet else None


@contextmanager
def _summaries_on_stderr(level: int) -> Iterator[None]:
    handler, before = logging.StreamHandler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(before)


def deliver(tables: Iterable[pd.DataFrame], path: Path | None) -> None:
    """Write the parts of one table to a file, or else aligned to a terminal or as CSV."""
    if path is not None:
        with opened_whole(path) as file:
            write_tables(tables, file, format_of(path))
    elif sys.stdout.isatty():
        for table in tables:
            click.echo(aligned(table))
    else:
        write_tables(tables, sys.stdout.buffer, ".csv")
        # A full disk must show here, and not while Python shuts down.
        sys.stdout.buffer.flush()


def deliver_graph(graph: AnyGraph, path: Path | None) -> None:
    if path is None:
        deliver(edge_tables(graph), None)
    else:
        graph.write(path)


def draw(figure: Callable[[], Any], path: Path | None) -> None:
    if path is not None:
        with written_whole(path) as draft:
            figure().savefig(draft, dpi=150)


def aligned(table: pd.DataFrame) -> str:
    columns = []
    for name in table.columns:
        is_number = name not in LABEL_COLUMNS and table[name].dtype.kind in "iuf"
        show = partial(_number, spec=NUMBER_FORMATS.get(name)) if is_number else _printable
        cells = [name, *map(show, table[name])]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _number(value: float, spec: str | None) -> str:
    """By default, all of a large number and four digits of a small one."""
    return format(value, spec or (".0f" if abs(value) >= 1000 else ".4g"))


def _printable(label: object) -> str:
    """A label must not break its line or send the terminal commands."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(label))


def check_destination(
    path: Path | None, inputs: list[str | None], formats: Collection[str] = TABLE_FORMATS
) -> None:
    if path is None:
        return
    # Only tables and graphs are compressed.
    ending = ending_of(path) if ending_of(path) in GRAPH_FORMATS else path.suffix.lower()
    if ending not in formats:
        raise InputError(f"{path}: the output's name must end in one of {', '.join(formats)}")
    if ending == ".xlsx":
        with extra("excel"):
            import openpyxl  # noqa: F401 - its lack must show before the work
    if formats is FIGURE_FORMATS:
        with extra("plot"):
            import matplotlib
        matplotlib.use("agg")
    if not path.parent.is_dir():
        raise FileError(f"{path}: there is no folder {path.parent}")
    check_spares(path, [as_path("/dev/stdin" if name == "-" else name) for name in inputs if name])


def check_apart(**outputs: Path | None) -> None:
    """By the names of their options."""
    given = [(name, path.resolve()) for name, path in outputs.items() if path]
    for (one, ours), (other, theirs) in permutations(given, 2):
        if ours.is_relative_to(theirs):
            raise click.UsageError(f"--{one} would be written to the same place as --{other}")
