"""Parquet: columns of edges. Its metadata keeps the kind of graph and the isolated nodes."""

import base64
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile, ParquetWriter

from linkassess._errors import InputError, InputTypeError, LinkAssessError
from linkassess._formats.labels import edge_tables, end_names, isolated
from linkassess._graph import AnyGraph
from linkassess._graph.base import KINDS
from linkassess._labels import Labels, as_labels, number
from linkassess._memory import check_memory
from linkassess._reading.columns import look_like_matrix, names_sides, positions, wanted_columns
from linkassess._reading.file import SMALLER_FILE, File
from linkassess._reading.request import COLUMN_OPTIONS, Found, Request
from linkassess._reading.rows import TITLE_ROWS

KEY, VERSION = b"linkassess", 1
BYTES_A_ROW = 80


def read(file: File, request: Request) -> Found:
    if request.layout != "edges":
        raise InputError(f"{file.name}: a Parquet file is read as edges, and has no other layout")
    request.only("a Parquet file", *COLUMN_OPTIONS, "min_weight")
    try:
        return _read(file.name, ParquetFile(pa.BufferReader(file.data)), request)
    except LinkAssessError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        problem = str(error).strip().partition("\n")[0]
        raise InputError(f"{file.name}: not readable as Parquet: {problem}") from None


def _read(name: str, parquet: Any, request: Request) -> Found:
    names, rows = parquet.schema_arrow.names, parquet.metadata.num_rows
    check_memory(f"reading {rows:,} rows", BYTES_A_ROW * rows, SMALLER_FILE)
    about = json.loads((parquet.schema_arrow.metadata or {}).get(KEY, "{}"))
    if about.get("version", VERSION) > VERSION:
        raise InputError(f"{name}: a newer linkassess wrote this file; upgrade to open it")
    declared = about.get("kind") if about.get("kind") in KINDS else None
    if request.kind is None and names_sides(names):
        declared = "bipartite"
    kind = request.kind_for(name, declared)

    ends = request.ends(kind)
    wanted = wanted_columns(request, kind, names)
    if any(wanted[role] is None for role in ends):
        _refuse_doubt(name, parquet, " and ".join(ends))
    places = positions(name, wanted, names, len(names))
    if max(places.values()) >= len(names):
        raise InputError(f"{name}: edges need two columns, but it has {names}")
    table = parquet.read([names[at] for at in places.values()])
    table.validate(full=True)
    columns = {role: table[names[at]] for role, at in places.items()}
    for role, column in columns.items():
        if column.null_count:
            row = column.is_null().index(True).as_py() + 1
            raise InputError(f"{name}, row {row}: the {role} column is empty")

    sides = [as_labels(f"{name}: the {role} column", columns[role]) for role in ends]
    if "weight" in columns:
        weights = columns["weight"].cast(pa.float64(), safe=False).to_numpy()
        is_edge = request.is_edge(
            weights,
            lambda at, problem: InputError(
                f"{name}, row {at + 1}: the weight {weights[at]:g} {problem}"
            ),
        )
        sides = [side[is_edge] for side in sides]
    spare = [_decoded(about.get("isolated", {}).get(names[places[role]])) for role in ends]
    is_text = [side.inferred_type == "string" for side in sides]
    if kind != "bipartite" and rows and is_text[0] != is_text[1]:
        raise InputError(f"{name}: one end is text and the other is not, so they share no node")
    found = Found.of_columns(kind, partial(number, name), sides, spare, rows).led_both_ways(
        declared
    )
    ignored = tuple(column for at, column in enumerate(names) if at not in places.values())
    return replace(found, ignored_columns=ignored, is_assumed=not (request.kind or declared))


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
    spare = dict(zip(end_names(graph), map(_encoded, isolated(graph)), strict=False))
    about = json.dumps({"version": VERSION, "kind": graph._kind, "isolated": spare})
    schema = pa.schema(zip(end_names(graph), types, strict=True), {KEY: about})
    write_tables(edge_tables(graph), file, ending, schema)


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
