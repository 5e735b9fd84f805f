"""KONECT: a list of edges between numbers, under comments that give its kind and its size."""

import re
from dataclasses import replace
from typing import BinaryIO

import pandas as pd

from linkassess._formats.labels import note_numbering
from linkassess._formats.text import write_numbers
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind, check_nodes
from linkassess._reading.file import SIGNATURE_BYTES, File
from linkassess._reading.request import Found, Request
from linkassess._reading.table import read_text

KINDS: dict[str, Kind] = {"bip": "bipartite", "sym": "undirected", "asym": "directed"}
HEAD = re.compile(rb"% *(\w+).*\s*(?:% *(\d{1,18}) +(\d{1,18}) +(\d{1,18}))?")


def read(file: File, request: Request) -> Found:
    request.only("a KONECT file", "left", "right", "source", "target", "weight", "min_weight")
    head = HEAD.match(file.utf8()[:SIGNATURE_BYTES].replace(b"\r", b"\n"))
    assert head, "the signature has matched"
    declared, sizes = (
        KINDS[head[1].decode().lower()],
        [int(size or 0) for size in head.groups()[2:]],
    )
    kind = request.kind_for(file.name, declared)
    check_nodes(max(sizes))
    if head[2] and not int(head[2]):
        nobody = pd.RangeIndex(0).to_numpy("uint32")
        return Found.of(kind, [nobody] * 2, [pd.RangeIndex(1, size + 1) for size in sizes], 0)

    # Its first row is never a header, and its columns are known.
    ends = request.ends(kind)
    columns = dict(zip(ends, (0, 1), strict=True)) if set(ends.values()) == {None} else {}
    found = read_text(file, replace(request, kind=kind, header=False, sep=" ", **columns), declared)  # type: ignore[arg-type]
    graph = found.graph
    is_numbered = all(
        labels.dtype.kind == "i" and len(labels) and 1 <= labels[0] <= labels[-1] <= size
        for labels, size in zip(graph._labels, sizes, strict=True)
    )
    if columns and is_numbered:
        nodes = [
            (labels.to_numpy() - 1).astype("uint32")[end]
            for labels, end in zip(graph._labels, graph._ends, strict=True)
        ]
        left, right = (
            pd.RangeIndex(1, size + 1)
            for size in (sizes if kind == "bipartite" else [max(sizes)] * 2)
        )
        graph = graph._from_sorted((nodes[0], nodes[1]), (left, right))
    if (declared, kind) == ("undirected", "directed"):
        graph = graph._from_plain(graph._plain()._replace(is_directed=False))
    return replace(found, graph=graph)


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    note_numbering(graph, "KONECT")
    code = next(code for code, kind in KINDS.items() if kind == graph._kind)
    left, right = map(len, graph._labels)
    file.write(f"% {code} unweighted\n% {graph.n_edges} {left} {right}\n".encode())
    write_numbers(file, *graph._ends)
