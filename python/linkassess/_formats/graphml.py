"""GraphML, as Gephi, Cytoscape, NetworkX and igraph read and write it."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linkassess import _core
from linkassess._arrays import Counts
from linkassess._errors import InputError, first
from linkassess._formats.labels import as_text, node_labels
from linkassess._formats.lines import Picked, write_lines
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind
from linkassess._graph.libraries import Plain
from linkassess._labels import Labels, Nodes, joined
from linkassess._reading.cells import Mask, Text, as_text_array, is_empty, to_numbers
from linkassess._reading.file import File
from linkassess._reading.request import Found, Request
from linkassess._resources import Effort

TYPES = {"b": "boolean", "i": "long", "f": "double"}
NOT_XML = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
DECLARATION = re.compile(rb"""\xff\xfe|\xfe\xff|\s*<\?xml[^>]*encoding *= *["']([\w.-]+)""")
# Where igraph, whose ids are n0, n1 and so on, keeps a label, and where two libraries keep a side.
NAME_KEYS, SIDE_KEYS = ("name", "id", "label"), ("bipartite", "type")
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    space: f"&#{ord(space)};" for space in "\t\n\r"
}


class _Contents(NamedTuple):
    ids: Text
    # The attributes that matter: those that every node has, and those that any edge has.
    of_nodes: dict[str, Text]
    of_edges: dict[str, Text]
    ends: Nodes
    is_directed: Mask
    by_default_directed: bool
    attributes: list[str]


def read(file: File, request: Request) -> Found:
    request.only("a GraphML file", "weight", "min_weight")
    has_weight = request.weight is not None or request.min_weight is not None
    weight = "weight" if request.weight is None else str(request.weight)
    contents = _parsed(file, [weight] * has_weight)
    ends, is_directed = contents.ends, contents.is_directed

    declared: Kind = "undirected"
    if is_directed.any() or (contents.by_default_directed and not len(ends)):
        declared = "directed"
    is_right = _sides(contents)
    # A `type` may mean anything, so sides count only if they are asked for or fit the edges.
    if is_right is not None and (is_right[ends[:, 0]] != is_right[ends[:, 1]]).all():
        declared = "bipartite"
    kind = request.kind or request.kind_for(file.name, declared)
    if kind == "bipartite" and not contents.ids:
        is_right = np.zeros(0, bool)

    if has_weight and len(ends):
        is_edge = _is_edge(file.name, contents, weight, request)
        ends, is_directed = ends[is_edge], is_directed[is_edge]
    if kind == "directed":
        ends = np.vstack([ends, ends[~is_directed, ::-1]])

    names = _names(contents)
    labels = node_labels(names, contents.ids, is_right if kind == "bipartite" else None)
    plain = Plain(labels, ends[:, 0], ends[:, 1], True, is_right)
    found = Found.of_plain(file.name, kind, plain, len(contents.ends))
    used = [*contents.of_edges, *SIDE_KEYS * (kind == "bipartite")]
    used += [key for key in NAME_KEYS if names.equals(contents.of_nodes.get(key, names[:0]))]
    ignored = dict.fromkeys(key for key in contents.attributes if key not in used)
    return replace(found, ignored_columns=tuple(ignored))


def _parsed(file: File, weights: list[str]) -> _Contents:
    # XML names its own encoding.
    if file.encoding == "utf-8" and (declared := DECLARATION.match(file.data)):
        file = file._replace(encoding=(declared[1] or b"utf-16").decode())
    xml, wanted = file.text(), [NAME_KEYS + SIDE_KEYS, weights]
    try:
        ids, (of_nodes, of_edges), *rest = _core.parse_graphml(xml, wanted, Effort().resources())
    except ValueError as error:
        problem, line = error.args
        raise InputError(f"{file.name}, line {line}: {problem}") from None
    return _Contents._make(
        [
            _as_cells(*ids),
            {name: _as_cells(*texts) for name, (texts, is_whole) in of_nodes.items() if is_whole},
            {name: _as_cells(*texts) for name, (texts, _) in of_edges.items()},
            *rest,
        ]
    )


def _as_cells(offsets: Counts, characters: NDArray[np.uint8]) -> Text:
    buffers = map(pa.py_buffer, (offsets, characters))
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers)


def _sides(contents: _Contents) -> Mask | None:
    for column in filter(None, map(contents.of_nodes.get, SIDE_KEYS)):
        sides = to_numbers(pc.utf8_trim_whitespace(column), ",")
        if np.isin(sides, (0, 1)).all():
            return sides.astype(bool)
    return None


def _is_edge(name: str, contents: _Contents, weight: str, request: Request) -> Mask:
    if weight not in contents.of_edges:
        raise InputError(f"{name}: no edge has the attribute {weight!r}")
    texts = pc.utf8_trim_whitespace(contents.of_edges[weight])

    def bad_weight(at: int, problem: str) -> InputError:
        return InputError(f"{name}: the weight {texts[at].as_py()!r} of edge {at + 1} {problem}")

    # An edge with no weight has 1, as in Gephi.
    return request.is_edge(np.where(is_empty(texts), 1, to_numbers(texts, ",")), bad_weight)


def _names(contents: _Contents) -> Text:
    """The ids, unless a program has made them up, as Cytoscape does too."""
    ids = contents.ids
    is_numbered = ids[:1].to_pylist() == ["n0"] and ids.equals(_numbered(len(ids)))
    named = (contents.of_nodes[key] for key in NAME_KEYS if key in contents.of_nodes)
    return next(named, ids) if is_numbered or "SUID" in contents.attributes else ids


def _numbered(count: int) -> Text:
    return pc.binary_replace_slice(as_text_array(np.arange(count)), 0, 0, "n")


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    sides = graph._sides()
    texts = joined(*map(as_text, sides))
    write_plain(file, graph._plain()._replace(labels=texts), texts, pd.DataFrame())


def write_plain(
    file: BinaryIO, plain: Plain, names: Labels, columns: pd.DataFrame, description: str = ""
) -> None:
    """The labels are text. Nodes show their `names`, and each edge has a row of `columns`."""
    shown = _escaped(names)
    # Two sides may share a label, but no two nodes an id.
    has_twins = plain.is_right is not None and plain.labels.nunique() < len(names)
    ids = _numbered(len(names)) if has_twins else _escaped(plain.labels)
    # Gephi shows a node's `label`, and Cytoscape its `name`.
    keys = {"label": ("node", "string"), "name": ("node", "string")}
    data = [*_data("label", shown), *_data("name", shown)]
    if plain.is_right is not None:
        keys |= {"bipartite": ("node", "int"), "type": ("node", "boolean")}
        data += [*_data("bipartite", plain.is_right.astype(int)), *_data("type", plain.is_right)]
    keys |= {name: ("edge", TYPES[columns[name].dtype.kind]) for name in columns.columns}

    head = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
    ]
    head += [
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
        for name, (owner, kind) in keys.items()
    ]
    head += [f'<graph edgedefault="{"" if plain.is_directed else "un"}directed">']
    head += [f"<desc>{_escaped(pd.Index([description]))[0]}</desc>"] * bool(description)
    file.write("\n".join([*head, ""]).encode())
    write_lines(file, len(ids), '<node id="', ids, '">', *data, "</node>\n")

    edge = ['<edge source="', Picked(ids, plain.sources), '" target="', Picked(ids, plain.targets)]
    data = [part for key in columns for part in _data(key, columns[key].to_numpy())]
    ending = ['">', *data, "</edge>\n"] if data else ['"/>\n']
    write_lines(file, len(plain.sources), *edge, *ending)
    file.write(b"</graph>\n</graphml>\n")


def _escaped(labels: Labels) -> Text:
    texts = as_text_array(labels)
    if pc.match_substring_regex(texts, f"[{NOT_XML}{''.join(ESCAPES)}]").true_count:
        if (at := first(pc.match_substring_regex(texts, f"[{NOT_XML}]"))) is not None:
            raise InputError(f"the label {labels[at]!r} has a character that XML cannot hold")
        for sign, escape in ESCAPES.items():
            texts = pc.replace_substring(texts, sign, escape)
    return texts


def _data(key: Hashable, values: Any) -> list[Any]:
    return [f'<data key="{key}">', values, "</data>"]
