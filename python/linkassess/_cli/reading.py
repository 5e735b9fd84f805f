"""The graph that a command's options describe, and its kind."""

import re
import sys
from typing import Any

import click

import linkassess as la
from linkassess._graph import AnyGraph
from linkassess._graph.base import Kind
from linkassess._reading import read as read_file
from linkassess._reading.request import Request

END_NAME = re.compile(r"source|target|sender|parent|^(src|from|to_|ego|bait|citing|follow)")
TWO_MODE_OPTIONS = ("bipartite", "left", "right", "side")
ONE_MODE_OPTIONS = ("undirected", "directed", "source", "target", "missing", "spurious")
# These only tell the kind, and are not for the readers.
KIND_OPTIONS = ("bipartite", "undirected", "directed", "side", "missing", "spurious")


def read(
    file: str,
    options: dict[str, Any],
    *,
    default: Kind | None = None,
    ids_may_overlap: bool = False,
) -> AnyGraph:
    """The graph of the kind that the options name or imply, or else that the file declares.

    Failing both, it is the `default`, or else bipartite, provided that no label stands on both
    sides. `ids_may_overlap` excuses integers, which each side often counts from 1, under a header
    such as user and film.
    """
    given = {name: value for name, value in options.items() if value is not None}
    two_mode, one_mode = (
        [n for n in names if n in given] for names in (TWO_MODE_OPTIONS, ONE_MODE_OPTIONS)
    )
    for clash in (two_mode[:1] + one_mode[:1], [n for n in one_mode if n.endswith("directed")]):
        if len(clash) == 2:
            flags = " and ".join("--" + name.replace("_", "-") for name in clash)
            raise click.UsageError(f"{flags} are for different kinds of graph")
    kind: Kind | None = None
    if one_mode:
        is_directed = "directed" in given or (default == "directed" and "undirected" not in given)
        kind = "directed" if is_directed else "undirected"
    elif two_mode or default == "bipartite" or given.get("layout", "edges") != "edges":
        kind = "bipartite"
    given = {name: value for name, value in given.items() if name not in KIND_OPTIONS}

    found = read_file(
        sys.stdin.buffer if file == "-" else file, Request(kind, default or "bipartite", **given)
    )
    left, right = found.graph._labels
    has_integers = "i" in (left.dtype.kind, right.dtype.kind)
    is_excused = ids_may_overlap and has_integers and _name_two_things(found.header)
    if found.is_assumed and not (default or is_excused):
        if left.dtype != right.dtype:
            left, right = left.astype(str), right.astype(str)
        if len(shared := left.intersection(right)):
            raise la.InputError(
                f"{file}: {str(shared[0])!r} stands in both columns; "
                "say whether the graph is --bipartite, --undirected or --directed"
            )
    return found.graph


def _name_two_things(header: list[str]) -> bool:
    """Unlike u and v, gene1 and gene2, or source and target."""
    if len(header) < 2:
        return False
    one, other = (re.sub(r"^id_|_?id$", "", name.casefold()) for name in header[:2])
    return not (one[:-1] == other[:-1] or END_NAME.search(one))
