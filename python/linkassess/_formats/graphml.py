"""GraphML, as Gephi, Cytoscape, NetworkX and igraph read and write it."""

from __future__ import annotations

from dataclasses import replace
from typing import BinaryIO
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa

from linkassess._errors import InputError, first
from linkassess._formats.labels import as_text, node_labels
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind
from linkassess._graph.libraries import Plain, as_sides
from linkassess._labels import Labels, joined
from linkassess._reading.cells import to_numbers
from linkassess._reading.file import File
from linkassess._reading.request import Found, Request

TYPES = {"b": "boolean", "i": "long", "f": "double"}
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
EDGES_A_WRITE = 100_000
# Where igraph, whose ids are n0, n1 and so on, keeps a label, and where two libraries keep a side.
NAME_KEYS, SIDE_KEYS = ("name", "id", "label"), ("bipartite", "type")
SIDES = {"0": 0, "0.0": 0, "false": 0, "1": 1, "1.0": 1, "true": 1}


class _Contents:
    """Collects nodes, edges and the few attributes that matter, as the parser meets them."""

    def __init__(self, weight: str | None) -> None:
        self._wanted: dict[str, set[str | None]] = {
            "node": {*NAME_KEYS, *SIDE_KEYS},
            "edge": {weight},
        }
        self.nodes: dict[str, int] = {}
        self.ends: list[int] = []
        self.is_directed: list[bool] = []
        self.by_default_directed = False
        # By element and attribute: the value of each node or edge, and of any other under -1.
        self.values: dict[tuple[str, str], dict[int, str]] = {}
        self._keys: dict[str, tuple[str, str]] = {}
        # The open elements, each with its number among nodes or edges, or its key.
        self._open: list[tuple[str, int, str]] = [("", -1, "")]
        self._graphs = 0
        self._text: list[str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, number, (parent, _, _) = tag.rpartition(" ")[2], -1, self._open[-1]
        key = attributes.get("key" if tag == "data" else "id", "")
        if not parent and tag != "graphml":
            raise InputError(f"this XML file holds <{tag}>, and not GraphML")
        if tag == "hyperedge":
            raise InputError("a hyperedge cannot be read")
        if (parent, tag) == ("graphml", "graph"):
            self._graphs += 1
            self.by_default_directed = attributes.get("edgedefault") == "directed"
            if self._graphs > 1:
                raise InputError("the file holds more than one graph")
        elif (parent, tag) == ("graph", "node"):
            number = self._node(attributes["id"])
        elif (parent, tag) == ("graph", "edge"):
            number = len(self.is_directed)
            self.ends += [self._node(attributes[end]) for end in ("source", "target")]
            said = attributes.get("directed")
            self.is_directed.append(
                self.by_default_directed if said is None else said in ("true", "1")
            )
        elif tag == "key":
            self._keys[key] = attributes.get("for", "all"), attributes.get("attr.name", key)
        elif tag in ("data", "default"):
            self._text = []
        elif tag == "NodeLabel" and self._text is not None:
            # yEd keeps a node's label within the data of its drawing.
            owner = next((number for tag, number, _ in self._open[::-1] if tag == "node"), -1)
            self._text, number = [], owner
        self._open.append((tag, number, key))

    def text(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def end(self, _tag: str) -> None:
        (tag, own_number, key), (parent, number, parent_key) = self._open.pop(), self._open[-1]
        if tag == "NodeLabel" and self._text is not None:
            self.values.setdefault(("node", "label"), {}).setdefault(
                own_number, "".join(self._text).strip()
            )
        if tag in ("data", "default") and self._text is not None:
            domain, name = self._keys.get(key if tag == "data" else parent_key, ("", key))
            for owner, wanted in self._wanted.items():
                if name in wanted and (
                    owner == parent or (tag == "default" and domain in (owner, "all"))
                ):
                    self.values.setdefault((owner, name), {})[number] = "".join(self._text)
            self._text = None

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(name for _, name in self._keys.values()))

    def column(self, owner: str, name: str) -> list[str | None]:
        values = self.values.get((owner, name), {})
        count = len(self.nodes if owner == "node" else self.is_directed)
        return [values.get(number, values.get(-1)) for number in range(count)]

    def _node(self, name: str) -> int:
        return self.nodes.setdefault(name, len(self.nodes))


def read(file: File, request: Request) -> Found:
    request.only("a GraphML file", "weight", "min_weight")
    weight = (
        "weight" if request.weight is None and request.min_weight is not None else request.weight
    )
    contents = _parsed(file, None if weight is None else str(weight))
    ends = np.array(contents.ends, np.uint32).reshape(-1, 2)
    is_directed, ids = np.array(contents.is_directed, bool), list(contents.nodes)

    sides = (
        as_sides([SIDES.get(str(side).strip().lower()) for side in contents.column("node", key)])
        for key in SIDE_KEYS
    )
    is_right = next((found for found in sides if found is not None and ids), None)
    declared: Kind = (
        "directed"
        if is_directed.any() or (contents.by_default_directed and not len(ends))
        else "undirected"
    )
    # A `type` may mean anything, so sides count only if they are asked for or fit the edges.
    has_sides = is_right is not None and bool((is_right[ends[:, 0]] != is_right[ends[:, 1]]).all())
    kind = request.kind or request.kind_for(file.name, "bipartite" if has_sides else declared)
    if kind == "bipartite" and not ids:
        is_right = np.zeros(0, bool)

    if weight is not None:
        if ("edge", weight) not in contents.values and len(ends):
            raise InputError(f"{file.name}: no edge has the attribute {weight!r}")
        # An edge with no weight has 1, as in Gephi.
        texts = [(text or "1").strip() for text in contents.column("edge", str(weight))]
        is_edge = request.is_edge(
            to_numbers(pa.array(texts, pa.large_string()), ","),
            lambda at, problem: InputError(
                f"{file.name}: the weight {texts[at]!r} of edge {at + 1} {problem}"
            ),
        )
        ends, is_directed = ends[is_edge], is_directed[is_edge]
    if kind == "directed":
        ends = np.vstack([ends, ends[~is_directed, ::-1]])

    names = ids
    # Cytoscape's ids are its own too.
    if "SUID" in contents.attributes or all(
        name == f"n{number}" for number, name in enumerate(ids)
    ):
        columns = (contents.column("node", key) for key in NAME_KEYS)
        names = next((list(map(str, column)) for column in columns if None not in column), ids)
    labels = node_labels(names, ids, is_right if kind == "bipartite" else None)
    plain = Plain(labels, ends[:, 0], ends[:, 1], True, is_right)
    found = Found.of_plain(file.name, kind, plain, len(contents.is_directed))
    used = [
        weight,
        *SIDE_KEYS * (kind == "bipartite"),
        *(key for key in NAME_KEYS if contents.column("node", key) == names),
    ]
    return replace(
        found, ignored_columns=tuple(key for key in contents.attributes if key not in used)
    )


def _parsed(file: File, weight: str | None) -> _Contents:
    def refuse_entity(*_: object) -> None:
        raise InputError("XML entities are not read")

    contents, parser = _Contents(weight), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = contents.start, contents.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = contents.text, refuse_entity
    try:
        # XML names its own encoding.
        parser.Parse((file.data if file.encoding == "utf-8" else file.text()).lstrip(), True)
    except KeyError as error:
        problem = f"an element has no {error}"
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
    except (LookupError, ValueError) as error:
        problem = str(error)
    else:
        return contents
    raise InputError(f"{file.name}, line {parser.CurrentLineNumber}: {problem}")


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    sides = graph._sides()
    texts = joined(*map(as_text, sides))
    write_plain(file, graph._plain()._replace(labels=texts), texts, pd.DataFrame())


def write_plain(
    file: BinaryIO, plain: Plain, names: Labels, columns: pd.DataFrame, description: str = ""
) -> None:
    """The labels are text. Nodes show their `names`, and each edge has a row of `columns`."""
    for shown in (plain.labels, names):
        if len(shown) and (at := first(shown.str.contains(NOT_XML))) is not None:
            raise InputError(f"the label {shown[at]!r} has a character that XML cannot hold")
    # Two sides may share a label, but no two nodes an id.
    numbered = (f"n{number}" for number in range(len(names)))
    ids = pd.Series(
        list(map(quoteattr, numbered if plain.labels.has_duplicates else plain.labels)), dtype=str
    )

    # Gephi shows a node's `label`, and Cytoscape its `name`.
    keys = {"label": ("node", "string"), "name": ("node", "string")}
    shown_as = pd.Series([escape(name, {"\r": "&#13;"}) for name in names], dtype=str)
    data = _data("label", shown_as) + _data("name", shown_as)
    if plain.is_right is not None:
        keys |= {"bipartite": ("node", "int"), "type": ("node", "boolean")}
        data += _data("bipartite", _as_xml(plain.is_right.astype(int))) + _data(
            "type", _as_xml(plain.is_right)
        )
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
    head += [f"<desc>{escape(description)}</desc>"] * bool(description)
    file.write("\n".join([*head, *("<node id=" + ids + ">" + data + "</node>"), ""]).encode())
    for start in range(0, len(plain.sources), EDGES_A_WRITE):
        rows = slice(start, start + EDGES_A_WRITE)
        source, target = (
            ids.take(ends[rows].astype(np.intp)).reset_index(drop=True)
            for ends in (plain.sources, plain.targets)
        )
        lines = "<edge source=" + source + " target=" + target + ">"
        for key, values in columns.iloc[rows].items():
            lines += _data(str(key), _as_xml(values.to_numpy()))
        file.write("".join((lines + "</edge>\n").tolist()).encode())
    file.write(b"</graph>\n</graphml>\n")


def _as_xml(values: np.ndarray) -> pd.Series[str]:
    return pd.Series(values).astype(str).str.lower()


def _data(key: str, texts: pd.Series[str]) -> pd.Series[str]:
    return f'<data key="{key}">' + texts + "</data>"
