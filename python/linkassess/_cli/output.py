"""Where tables go: to a terminal, a pipe or a file. They are written as they come."""

import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linkassess._errors import FileError, InputError, extra
from linkassess._writing import written_whole

FIGURE_FORMATS = (".png", ".svg", ".pdf")
LABEL_COLUMNS = ("source", "target", "node", "a", "b", "c")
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


def _write_text(tables: Iterable[pd.DataFrame], file: BinaryIO, sep: str = ",") -> None:
    for number, table in enumerate(map(_to_arrow, tables)):
        if number == 0:
            file.write(f"{sep.join(table.column_names)}\n".encode())
        # Arrow quotes all text or none.
        texts = (column.unique() for column in table.columns if "string" in str(column.type))
        is_plain = not any(
            pc.match_substring_regex(t, f'^[#% ]| $|["\r\n{sep}]').true_count for t in texts
        )
        quoting = "none" if is_plain else "needed"
        options = csv.WriteOptions(include_header=False, delimiter=sep, quoting_style=quoting)
        csv.write_csv(table, file, options)


def _write_parquet(tables: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    parts = map(_to_arrow, tables)
    head = next(parts)
    with ParquetWriter(file, head.schema) as writer:
        writer.write_table(head)
        for part in parts:
            writer.write_table(part)


def _to_arrow(table: pd.DataFrame) -> Any:
    return pa.Table.from_pandas(table, preserve_index=False, nthreads=1)


WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], BinaryIO], object]] = {
    ".csv": _write_text,
    ".tsv": partial(_write_text, sep="\t"),
    ".parquet": _write_parquet,
}


def deliver(tables: Iterable[pd.DataFrame], path: Path | None) -> None:
    """Write the parts of one table to a file, or else aligned to a terminal or as CSV."""
    if path is not None:
        with written_whole(path) as draft, draft.open("wb") as file:
            WRITERS[path.suffix.lower()](tables, file)
    elif sys.stdout.isatty():
        for table in tables:
            click.echo(aligned(table))
    else:
        _write_text(tables, sys.stdout.buffer)
        # A full disk must show here, and not while Python shuts down.
        sys.stdout.buffer.flush()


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
    return "\n".join(map("  ".join, zip(*columns, strict=True)))


def _number(value: float, spec: str | None) -> str:
    """By default, all of a large number and four digits of a small one."""
    return format(value, spec or (".0f" if abs(value) >= 1000 else ".4g"))


def _printable(label: object) -> str:
    """A label must not break its line or send the terminal commands."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(label))


def check_destination(
    path: Path | None, inputs: list[str | None], formats: Collection[str] = WRITERS
) -> None:
    if path is None:
        return
    if path.suffix.lower() not in formats:
        raise InputError(f"{path}: the output's name must end in one of {', '.join(formats)}")
    if formats is FIGURE_FORMATS:
        with extra("plot"):
            import matplotlib
        matplotlib.use("agg")
    if not path.parent.is_dir():
        raise FileError(f"{path}: there is no folder {path.parent}")
    sources = [Path("/dev/stdin" if name == "-" else name).expanduser() for name in inputs if name]
    if path.exists() and any(source.exists() and source.samefile(path) for source in sources):
        raise InputError(f"{path}: the output would overwrite an input")
