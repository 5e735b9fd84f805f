"""Pajek's .net: numbered vertices with labels, then sections of arcs or edges."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkassess._arrays import Counts
from linkassess._errors import InputError, first
from linkassess._formats.labels import as_text, node_labels
from linkassess._formats.lines import write_lines
from linkassess._formats.text import write_numbers
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind, check_nodes
from linkassess._graph.libraries import Plain
from linkassess._reading.cells import Text, as_text_array, is_empty, to_numbers
from linkassess._reading.file import File
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import Rows
from linkassess._reading.splitting import SPACES, with_newlines

HEADING = re.compile(rb"\*(\w*)(.*)")
COMMENT = re.compile(rb"\n[ \t]*%.*")
# Pajek has no escapes of its own, but shows numeric character references.
UNWRITABLE, REFERENCE = (
    re.compile(r'["\x00-\x1f]|&(?=#)|^\s|\s$'),
    re.compile(r"&#(\d{1,4}|12288);"),
)
MAY_BE_UNWRITABLE = r'["&\x00-\x1f]|^[^!-~]|[^!-~]$'
LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
BYTES_A_VERTEX = 300


class _Section(NamedTuple):
    title: str
    arguments: list[str]
    line: int
    rows: Rows | None


def read(file: File, request: Request) -> Found:
    request.only("a Pajek file", "min_weight")
    # Only the slower way knows the line of a mistake, so it gets to name it.
    if request.min_weight is None:
        with suppress(InputError):
            return _read(file, request, is_quick=True)
    return _read(file, request, is_quick=False)


def _read(file: File, request: Request, *, is_quick: bool) -> Found:
    vertices, *links = (
        section for section in _sections(file, is_quick=is_quick) if section.title != "network"
    )
    sizes = [int(size) for size in vertices.arguments if size.isdecimal() and len(size) < 19]
    if vertices.title != "vertices" or not sizes or sizes != sorted(sizes, reverse=True):
        raise InputError(f"{file.name}, line {vertices.line}: *Vertices needs their number")
    check_nodes(sizes[0], BYTES_A_VERTEX)
    n_left = sizes[1] if sizes[1:] else None
    is_right = None if n_left is None else np.arange(sizes[0]) >= n_left

    ids = as_text_array(np.arange(1, sizes[0] + 1))
    names = ids if vertices.rows is None else _names(vertices.rows, ids)

    parts, listed = {False: [np.zeros((2, 0), np.int64)], True: [np.zeros((2, 0), np.int64)]}, 0
    for section in links:
        if section.title not in LINKS:
            raise InputError(
                f"{file.name}, line {section.line}: *{section.title} is not part of one network"
            )
        if section.rows is not None:
            ends, n_listed = _links(section.title, section.rows, request, sizes[0], n_left)
            parts[not section.title.startswith("edges")].append(ends)
            listed += n_listed
    edges, arcs = np.hstack(parts[False]), np.hstack(parts[True])
    is_directed = bool(arcs.size) or {section.title for section in links} == {"arcs"}

    declared: Kind = (
        "bipartite" if n_left is not None else "directed" if is_directed else "undirected"
    )
    kind = request.kind_for(file.name, declared)
    sources, targets = np.hstack(
        [arcs, edges, *[edges[::-1]] * (is_directed and kind == "directed")]
    ).astype(np.uint32)
    plain = Plain(node_labels(names, ids, is_right), sources, targets, is_directed, is_right)
    return Found.of_plain(file.name, kind, plain, listed)


def _sections(file: File, *, is_quick: bool) -> Iterator[_Section]:
    data = with_newlines(file.text()).encode() if b"\r" in file.data else file.utf8()
    data = COMMENT.sub(b"\n", b"\n" + data)[1:] if b"%" in data else data
    headings = [found for found in HEADING.finditer(data) if _begins_line(data, found.start())]
    line, counted = 1, 0
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), len(data)], strict=True):
        title, arguments = heading[1].decode().lower(), heading[2].decode().split()
        body, rows = File(file.name, None, data[heading.end() : end], "utf-8"), None
        if not is_quick:
            line, counted = line + data.count(b"\n", counted, heading.start()), heading.start()
        elif title in ("vertices", "edges", "arcs"):
            rows = Rows.read_regular(body, SPACES, sure_of_top=False)
        if rows is None and body.data.strip():
            rows = Rows.split(file.name, body.text(), SPACES, first_line=line)
        yield _Section(title, arguments, line, rows)


def _begins_line(data: bytes, at: int) -> bool:
    return not data[data.rfind(b"\n", 0, at) + 1 : at].strip()


def _names(rows: Rows, ids: Text) -> Text:
    """A vertex without a name keeps its id."""
    numbers = _vertices(rows, 0, len(ids))
    names = as_text_array(rows.integers(1) if rows.integer_tail else rows.column(1))
    if pc.match_substring(names, "&#").true_count:
        texts = names.to_pylist()
        names = as_text_array([REFERENCE.sub(lambda code: chr(int(code[1])), t) for t in texts])
    places, named = np.arange(len(ids)), np.flatnonzero(~is_empty(names))
    places[numbers[named]] = len(ids) + named
    return pa.concat_arrays([ids, names]).take(places)


def _vertices(rows: Rows, column: int, n_vertices: int) -> Counts:
    if not rows.integer_tail:
        return _numbered(rows, rows.column(column), np.arange(len(rows)), n_vertices)
    numbers = rows.integers(column) - 1
    if numbers.min() < 0 or numbers.max() >= n_vertices:
        raise InputError("a mistake in the tail has no line")
    return numbers


def _numbered(rows: Rows, cells: Text, row_of: Counts, n_vertices: int) -> Counts:
    numbers = to_numbers(cells, SPACES)
    is_vertex = (numbers >= 1) & (numbers <= n_vertices) & (numbers == numbers.round())
    if (at := first(~is_vertex)) is not None:
        problem = f"{cells[at].as_py()!r} is not a vertex from 1 to {n_vertices}"
        raise rows.error(row_of[at], problem)
    return numbers.astype(np.int64) - 1


def _links(
    title: str, rows: Rows, request: Request, n_vertices: int, n_left: int | None
) -> tuple[Counts, int]:
    """The two ends of a section's links, and how many it lists."""
    weights = None
    if title == "matrix":
        weights, row_of, _ = rows.filled_cells(0)
        shape = (n_vertices, n_vertices) if n_left is None else (n_left, n_vertices - n_left)
        if len(weights) != shape[0] * shape[1]:
            raise rows.error(
                0, f"the matrix has {len(weights):,} cells, not {shape[0]} by {shape[1]}"
            )
        # A long row may be wrapped over several lines.
        ends = np.array(np.divmod(np.arange(len(weights)), shape[1])) + np.array(
            [[0], [n_left or 0]]
        )
    elif title.endswith("list"):
        cells, row_of, _ = rows.filled_cells(1)
        owners = _vertices(rows, 0, n_vertices)
        ends = np.array([owners[row_of], _numbered(rows, cells, row_of, n_vertices)])
    else:
        row_of = np.arange(len(rows))
        ends = np.array([_vertices(rows, end, n_vertices) for end in (0, 1)])
        weights = None if request.min_weight is None else rows.column(2)
    if weights is None and request.min_weight is None:
        return ends, ends.shape[1]

    # A link with no weight has 1.
    values = np.ones(ends.shape[1])
    if weights is not None:
        values = np.where(is_empty(weights), 1, to_numbers(weights, SPACES))
    is_edge = request.is_edge(
        values, lambda at, problem: rows.error(row_of[at], f"a weight {problem}")
    )
    return ends[:, is_edge], int(np.count_nonzero(values))


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    plain = graph._plain()
    sides = graph._sides()
    sizes = [len(plain.labels), *[len(sides[0])] * (len(sides) - 1)]
    file.write(f"*Vertices {' '.join(map(str, sizes))}\n".encode())
    names = pa.concat_arrays([as_text_array(as_text(side)) for side in sides])
    if pc.match_substring_regex(names, MAY_BE_UNWRITABLE).true_count:
        texts = names.to_pylist()
        names = as_text_array([UNWRITABLE.sub(lambda sign: f"&#{ord(sign[0])};", t) for t in texts])
    write_lines(file, len(names), np.arange(1, len(names) + 1), ' "', names, '"\n')
    file.write(b"*Arcs\n" if plain.is_directed else b"*Edges\n")
    write_numbers(file, plain.sources, plain.targets)
