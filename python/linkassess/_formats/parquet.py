"""Parquet: columns of edges. Its metadata keeps the kind of graph and the isolated nodes."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile, ParquetWriter, write_table

from linkassess._errors import FileError, InputError, InputTypeError, LinkAssessError, check_version
from linkassess._files import check_parts_alike, files_in, format_of
from linkassess._formats.labels import edge_tables, end_names, isolated
from linkassess._graph import AnyGraph
from linkassess._graph.base import KINDS, Kind
from linkassess._labels import Labels, Nodes, as_labels, joined, number
from linkassess._memory import check_memory
from linkassess._reading.columns import look_like_matrix, names_sides, positions, wanted_columns
from linkassess._reading.file import SMALLER_FILE, File
from linkassess._reading.request import COLUMN_OPTIONS, Found, Request
from linkassess._reading.rows import TITLE_ROWS

KEY, VERSION = b"linkassess", 1
BYTES_A_ROW = 80


def read(file: File, request: Request) -> Found:
    """Of a file, or of a folder of such files."""
    if file.path and file.path.is_dir():
        paths = files_in(file.path)
        if not paths or any(format_of(path) != ".parquet" for path in paths):
            raise FileError(f"{file.name}: this is a folder, and not one of .parquet files")
        parts = {str(Path(file.name, path.name)): path for path in paths}
        return _read(file.name, parts, request)
    return _read(file.name, {file.name: pa.BufferReader(file.data)}, request)


@contextmanager
def opened(source: Any, name: str | None = None) -> Iterator[Any]:
    try:
        yield ParquetFile(source)
    except LinkAssessError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        problem = str(error).strip().partition("\n")[0]
        raise InputError(f"{name or source}: not readable as Parquet: {problem}") from None


class Columns(NamedTuple):
    """Where one file has its edges."""

    file: str
    request: Request
    kind: Kind
    declared: Kind | None
    # By role.
    names: dict[str, str]
    isolated: dict[str, str]

    @staticmethod
    def of(name: str, parquet: Any, request: Request) -> Columns:
        if request.layout != "edges":
            raise InputError(f"{name}: a Parquet file is read as edges, and has no other layout")
        request.only("a Parquet file", *COLUMN_OPTIONS, "min_weight")
        names = parquet.schema_arrow.names
        about = json.loads((parquet.schema_arrow.metadata or {}).get(KEY, "{}"))
        check_version(about.get("version", VERSION), VERSION, f"{name}: ")
        declared = about.get("kind") if about.get("kind") in KINDS else None
        if request.kind is None and names_sides(names):
            declared = "bipartite"
        kind = request.kind_for(name, declared)

        ends, wanted = request.ends(kind), wanted_columns(request, kind, names)
        if any(wanted[role] is None for role in ends):
            _refuse_doubt(name, parquet, " and ".join(ends))
        places = positions(name, wanted, names, len(names))
        if max(places.values()) >= len(names):
            raise InputError(f"{name}: edges need two columns, but it has {names}")
        by_role = {role: names[at] for role, at in places.items()}
        return Columns(name, request, kind, declared, by_role, about.get("isolated", {}))

    def ends(self, table: Any, first_row: int) -> list[Labels]:
        """The labels at the two ends of the edges in some rows."""
        table.validate(full=True)

        def error(at: int, problem: str) -> InputError:
            return InputError(f"{self.file}, row {first_row + at + 1}: {problem}")

        columns = {role: table[name] for role, name in self.names.items()}
        for role, column in columns.items():
            if column.null_count:
                raise error(column.is_null().index(True).as_py(), f"the {role} column is empty")
        roles = self.request.ends(self.kind)
        sides = [as_labels(f"{self.file}: the {role} column", columns[role]) for role in roles]
        is_text = [side.inferred_type == "string" for side in sides]
        if self.kind != "bipartite" and len(table) and is_text[0] != is_text[1]:
            raise InputError(
                f"{self.file}: one end is text and the other is not, so they share no node"
            )
        if "weight" not in columns:
            return sides
        weights = columns["weight"].cast(pa.float64(), safe=False).to_numpy()
        is_edge = self.request.is_edge(
            weights, lambda at, problem: error(at, f"the weight {weights[at]:g} {problem}")
        )
        return [side[is_edge] for side in sides]


def _read(name: str, parts: dict[str, Any], request: Request) -> Found:
    rows = 0
    for part, source in parts.items():
        with opened(source, part) as parquet:
            rows += parquet.metadata.num_rows
    check_memory(f"reading {rows:,} rows", BYTES_A_ROW * rows, SMALLER_FILE)
    found, headers = [], {}
    for part, source in parts.items():
        with opened(source, part) as parquet:
            columns = Columns.of(part, parquet, request)
            names = [columns.names[role] for role in request.ends(columns.kind)]
            headers[Path(part).name] = names
            spare = [_decoded(columns.isolated.get(name)) for name in names]
            found.append(columns.ends(parquet.read(list(columns.names.values())), 0) + spare)
            ignored = [n for n in parquet.schema_arrow.names if n not in columns.names.values()]
    check_parts_alike(name, headers)
    *sides, left_spare, right_spare = (joined(*labels) for labels in zip(*found, strict=True))
    spare = [left_spare, right_spare]
    graph = Found.of_columns(columns.kind, partial(number, name), sides, spare, rows)
    is_assumed = not (request.kind or columns.declared)
    return replace(
        graph.led_both_ways(columns.declared),
        ignored_columns=tuple(ignored),
        header=names,
        is_assumed=is_assumed,
    )


def _refuse_doubt(name: str, parquet: Any, roles: str) -> None:
    """Whether the first two columns are the edges."""
    schema, advice = parquet.schema_arrow, f"say which columns are {roles}"
    # pandas stores its index last.
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    index = [column for column in stored if isinstance(column, str)]
    if any(
        not column.startswith("__index") or not pa.types.is_integer(schema.field(column).type)
        for column in index
    ):
        raise InputError(f"{name}: it has an index, and the columns {schema.names}; {advice}")
    for batch in islice(parquet.iter_batches(TITLE_ROWS), 1):
        values = batch.to_pandas().iloc[:, 1:].apply(pd.to_numeric, errors="coerce")
        if look_like_matrix(values.to_numpy(float, na_value=np.nan)):
            raise InputError(f"{name}: this looks like a matrix; use from_matrix, or {advice}")


def write(graph: AnyGraph, file: BinaryIO, ending: str) -> None:
    types = [_as_arrow(labels).type for labels in graph._labels]
    spare = dict(zip(end_names(graph._kind), map(_encoded, isolated(graph)), strict=False))
    write_tables(edge_tables(graph), file, ending, _schema(graph._kind, types, spare))


def write_part(kind: Kind, ends: tuple[Nodes, Nodes], file: BinaryIO) -> None:
    """Sorted edges between numbers. Not every reader knows unsigned integers."""
    schema = _schema(kind, [pa.int32()] * 2, {})
    table = pa.table([nodes.view(np.int32) for nodes in ends], schema)
    encodings = dict(zip(schema.names, ["DELTA_BINARY_PACKED", "PLAIN"], strict=True))
    write_table(table, file, use_dictionary=False, column_encoding=encodings, compression="none")


def _schema(kind: Kind, types: list[Any], spare: dict[str, str]) -> Any:
    about = json.dumps({"version": VERSION, "kind": kind, "isolated": spare})
    return pa.schema(zip(end_names(kind), types, strict=True), {KEY: about})


def write_tables(
    tables: Iterable[pd.DataFrame], file: BinaryIO, _ending: str, schema: Any = None
) -> None:
    parts = (
        pa.Table.from_pandas(table, schema, preserve_index=False, nthreads=1) for table in tables
    )
    head = next(parts)
    with ParquetWriter(file, schema or head.schema) as writer:
        writer.write_table(head)
        for part in parts:
            writer.write_table(part)


def _as_arrow(labels: Labels) -> Any:
    try:
        # Arrow would turn a mix of integers and fractions into fractions, and a tuple into a list.
        if not labels.inferred_type.startswith("mixed"):
            return pa.array(labels)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    raise InputTypeError("Parquet needs labels of one type on a side, such as text or integers")


def _encoded(labels: Labels) -> str:
    table, sink = (
        pa.table({"label": _as_arrow(labels) if len(labels) else []}),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(
        sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
    ) as writer:
        writer.write_table(table)
    return base64.b64encode(sink.getvalue()).decode()


def _decoded(text: str | None) -> Labels:
    if text is None:
        return pd.RangeIndex(0)
    table = pa.ipc.open_stream(base64.b64decode(text)).read_all()
    table.validate(full=True)
    return as_labels("the isolated nodes", table["label"])
