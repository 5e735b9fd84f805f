"""Edge lists."""

from dataclasses import replace
from functools import partial

import pandas as pd
import pyarrow as pa

from linkassess._errors import InputError
from linkassess._graph.base import Kind
from linkassess._labels import number
from linkassess._reading import lookalikes
from linkassess._reading.cells import Indices, Text, to_nodes, to_numbers
from linkassess._reading.columns import positions, wanted_columns
from linkassess._reading.header import certain_header, has_header
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import Rows


def read_edges(rows: Rows, request: Request, kind: Kind) -> Found:
    if rows.widths.max() == 1:
        raise rows.error(0, f"{rows.quoted(0)} is one column; give the separator as sep")
    rows, names, columns = _body(rows, request, kind)
    n_columns, ends = rows.check_widths(len(names)), request.ends(kind)
    cells = {role: rows.filled_column(role, at) for role, at in columns.items()}
    edges = [cells[role] for role in ends]

    named = {role: names[at] for role, at in columns.items() if at < len(names)}
    if len(named) == len(columns):
        lookalikes.refuse_second_header(rows, cells, named)
    if not names and set(ends.values()) == {None}:
        lookalikes.refuse_other_layouts(rows, edges, n_columns - len(columns), kind != "bipartite")
    lookalikes.refuse_total(rows, edges)

    if rows.integer_tail:
        found = _of_integers(
            kind, request, {role: rows.integers(at) for role, at in columns.items()}
        )
    else:
        found = _of_cells(kind, request, rows, cells, named)
    for labels in found.graph._sides():
        lookalikes.refuse_ids_as_fractions(rows.name, labels)
    unused = [at for at in range(n_columns) if at not in columns.values()]
    if unused and all(wanted_columns(request, kind, names)[role] is None for role in ends):
        lookalikes.refuse_records(rows, found, {role: columns[role] for role in ends}, names)
    ignored = tuple(names[at] or at if names else at for at in unused)
    return replace(found, ignored_columns=ignored, header=list(named.values()))


def _of_cells(
    kind: Kind, request: Request, rows: Rows, cells: dict[str, Text], names: dict[str, str]
) -> Found:
    def bad_weight(row: int, problem: str) -> InputError:
        return rows.error(row, f"the weight {cells['weight'][row].as_py()!r} {problem}")

    edges = [cells[role] for role in request.ends(kind)]
    if "weight" in cells:
        is_edge = request.is_edge(to_numbers(cells["weight"], rows.sep), bad_weight)
        edges = [column.filter(is_edge) for column in edges]
    spare = (rows.isolated.get(names.get(role, ""), []) for role in request.ends(kind))
    isolated = [pa.array(nodes, pa.large_string()) for nodes in spare]
    return Found.of_columns(kind, to_nodes, edges, isolated, len(rows))


def _of_integers(kind: Kind, request: Request, cells: dict[str, Indices]) -> Found:
    edges = [pd.Index(cells[role], copy=False) for role in request.ends(kind)]
    n_rows = len(edges[0])
    if "weight" in cells:
        is_edge = request.is_edge(cells["weight"].astype(float), lambda _, bad: InputError(bad))
        edges = [column[is_edge] for column in edges]
    return Found.of_columns(kind, partial(number, "labels"), edges, [edges[0][:0]] * 2, n_rows)


def _body(rows: Rows, request: Request, kind: Kind) -> tuple[Rows, list[str], dict[str, int]]:
    """The rows below any header, its names, and the position of each column in use."""
    ends = request.ends(kind)
    header_row, names = certain_header(rows, request, kind)
    wanted = wanted_columns(request, kind, names)
    has_row_names = header_row is not None and len(names) > rows.widths[header_row]
    width = int(rows.widths.max())
    columns = positions(rows.name, wanted, names, width, has_row_names=has_row_names)
    if all(wanted[role] is None for role in ends):
        lookalikes.refuse_matrix(rows)

    is_open = header_row is None and request.header is None
    if is_open and has_header(rows, {role: columns[role] for role in ends}, kind != "bipartite"):
        header_row, names = 0, rows.row(0)
    if header_row is None:
        return rows, names, columns
    if any(wanted[role] is None and names[at : at + 1] == [""] for role, at in columns.items()):
        raise rows.error(header_row, f"a column has no name; say which are {' and '.join(ends)}")
    return rows.below(header_row), names, columns
