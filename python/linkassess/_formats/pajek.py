"""Pajek's .net: numbered vertices with labels, then sections of arcs or edges."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from linkassess._arrays import Counts
from linkassess._errors import InputError, first
from linkassess._formats.labels import as_text, node_labels
from linkassess._formats.text import write_numbers
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind, check_nodes
from linkassess._graph.libraries import Plain
from linkassess._reading.cells import Text, is_empty, to_numbers
from linkassess._reading.file import File
from linkassess._reading.request import Found, Request
from linkassess._reading.rows import Rows
from linkassess._reading.splitting import SPACES, with_newlines

HEADING = re.compile(r"^[ \t]*\*(\w*)(.*)$", re.MULTILINE)
COMMENT = re.compile(r"^[ \t]*%.*$", re.MULTILINE)
# Pajek has no escapes of its own, but shows numeric character references.
UNWRITABLE, REFERENCE = (
    re.compile(r'["\x00-\x1f]|&(?=#)|^\s|\s$'),
    re.compile(r"&#(\d{1,4}|12288);"),
)
LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
BYTES_A_VERTEX = 300


class _Section(NamedTuple):
    title: str
    arguments: list[str]
    line: int
    rows: Rows | None


def read(file: File, request: Request) -> Found:
    request.only("a Pajek file", "min_weight")
    vertices, *links = (section for section in _sections(file) if section.title != "network")
    sizes = [int(size) for size in vertices.arguments if size.isdecimal() and len(size) < 19]
    if vertices.title != "vertices" or not sizes or sizes != sorted(sizes, reverse=True):
        raise InputError(f"{file.name}, line {vertices.line}: *Vertices needs their number")
    check_nodes(sizes[0], BYTES_A_VERTEX)
    n_left = sizes[1] if sizes[1:] else None
    is_right = None if n_left is None else np.arange(sizes[0]) >= n_left

    ids = list(map(str, range(1, sizes[0] + 1)))
    names = ids.copy()
    if (rows := vertices.rows) is not None:
        numbers = _vertices(rows, rows.column(0), np.arange(len(rows)), sizes[0])
        for number, name in zip(numbers.tolist(), rows.column(1).to_pylist(), strict=True):
            names[number] = REFERENCE.sub(lambda code: chr(int(code[1])), name) or names[number]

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


def _sections(file: File) -> Iterator[_Section]:
    before, *parts = HEADING.split(COMMENT.sub("", with_newlines(file.text())))
    line = 1 + before.count("\n")
    for title, arguments, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        rows = Rows.split(file.name, body, SPACES, first_line=line) if body.strip() else None
        yield _Section(title.lower(), arguments.split(), line, rows)
        line += body.count("\n")


def _vertices(rows: Rows, cells: Text, row_of: Counts, n_vertices: int) -> Counts:
    numbers = to_numbers(cells, SPACES)
    if (
        at := first(~((numbers >= 1) & (numbers <= n_vertices) & (numbers == numbers.round())))
    ) is not None:
        raise rows.error(
            row_of[at], f"{cells[at].as_py()!r} is not a vertex from 1 to {n_vertices}"
        )
    return numbers.astype(np.int64) - 1


def _links(
    title: str, rows: Rows, request: Request, n_vertices: int, n_left: int | None
) -> tuple[Counts, int]:
    """The two ends of a section's links, and how many it lists."""
    each_row, weights = np.arange(len(rows)), None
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
        owners = _vertices(rows, rows.column(0), each_row, n_vertices)
        ends = np.array([owners[row_of], _vertices(rows, cells, row_of, n_vertices)])
    else:
        row_of = each_row
        ends = np.array([_vertices(rows, rows.column(end), row_of, n_vertices) for end in (0, 1)])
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
    names = (
        UNWRITABLE.sub(lambda sign: f"&#{ord(sign[0])};", name)
        for side in sides
        for name in as_text(side)
    )
    file.writelines(f'{number} "{name}"\n'.encode() for number, name in enumerate(names, start=1))
    file.write(b"*Arcs\n" if plain.is_directed else b"*Edges\n")
    write_numbers(file, plain.sources, plain.targets)
