"""KONECT: a list of edges between numbers, under comments that give its kind and its size."""

import re
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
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
    declared = KINDS[head[1].decode().lower()]
    sizes = [int(size or 0) for size in head.groups()[2:]]
    kind = request.kind_for(file.name, declared)
    check_nodes(max(sizes))
    sides = [pd.RangeIndex(1, 1 + (size if kind == "bipartite" else max(sizes))) for size in sizes]
    if head[2] and not int(head[2]):
        return Found.of(kind, [np.zeros(0, np.uint32)] * 2, list(sides), 0)

    # Its first row is never a header, and its columns are known.
    ends = request.ends(kind)
    columns: dict[str, Any] = (
        dict(zip(ends, (0, 1), strict=True)) if set(ends.values()) == {None} else {}
    )
    found = read_text(file, replace(request, kind=kind, header=False, sep=" ", **columns), declared)
    places = [
        side.get_indexer(labels) for side, labels in zip(sides, found.graph._labels, strict=True)
    ]
    if columns and all((place >= 0).all() for place in places):
        sources, targets = map(
            np.take, (place.astype(np.uint32) for place in places), found.graph._ends
        )
        found = replace(
            found, graph=found.graph._from_sorted((sources, targets), (sides[0], sides[1]))
        )
    return found.led_both_ways(declared)


def write(graph: AnyGraph, file: BinaryIO, _ending: str) -> None:
    note_numbering(graph, "KONECT")
    code = next(code for code, kind in KINDS.items() if kind == graph._kind)
    left, right = map(len, graph._labels)
    file.write(f"% {code} unweighted\n% {graph.n_edges} {left} {right}\n".encode())
    write_numbers(file, *graph._ends)
