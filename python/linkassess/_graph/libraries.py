"""To and from the graphs of NetworkX and igraph. Only nodes, their labels and edges carry over."""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linkassess._errors import InputError, InputTypeError, extra, first
from linkassess._labels import Labels, Nodes, as_labels

SIDE_NAMES = ("left", "right")


class Plain(NamedTuple):
    """A graph with all its nodes in one list, as these libraries and some files hold it."""

    labels: Labels
    sources: Nodes
    targets: Nodes
    is_directed: bool
    # If it says which side each node is on.
    is_right: NDArray[np.bool_] | None


def from_networkx(graph: Any) -> Plain:
    with extra("networkx"):
        import networkx

    if not isinstance(graph, networkx.Graph):
        raise InputTypeError(f"graph must be a NetworkX graph, not {type(graph).__name__}")
    numbers = {node: number for number, node in enumerate(graph)}
    ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(graph.edges())), np.uint32)
    nodes, is_right = list(graph), as_sides([side for _, side in graph.nodes(data="bipartite")])
    if is_right is not None and all(
        isinstance(node, tuple) and len(node) == 2 and node[0] == SIDE_NAMES[side]
        for node, side in zip(nodes, is_right.tolist(), strict=True)
    ):
        nodes = [label for _, label in nodes]
    return Plain(
        as_labels("the graph", nodes), ends[::2], ends[1::2], graph.is_directed(), is_right
    )


def to_networkx(plain: Plain) -> Any:
    with extra("networkx"):
        import networkx

    graph = networkx.DiGraph() if plain.is_directed else networkx.Graph()
    nodes = plain.labels.tolist()
    if plain.is_right is None:
        graph.add_nodes_from(nodes)
    else:
        sides = plain.is_right.astype(int).tolist()
        if plain.labels.has_duplicates:
            nodes = [(SIDE_NAMES[side], node) for side, node in zip(sides, nodes, strict=True)]
        graph.add_nodes_from(
            (node, {"bipartite": side}) for node, side in zip(nodes, sides, strict=True)
        )
    sources, targets = (
        map(nodes.__getitem__, ends.tolist()) for ends in (plain.sources, plain.targets)
    )
    graph.add_edges_from(zip(sources, targets, strict=True))
    return graph


def from_igraph(graph: Any) -> Plain:
    with extra("igraph"):
        import igraph

    if not isinstance(graph, igraph.Graph):
        raise InputTypeError(f"graph must be an igraph graph, not {type(graph).__name__}")
    has = graph.vs.attributes()
    labels = as_labels("name", graph.vs["name"]) if "name" in has else pd.RangeIndex(graph.vcount())
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.uint32)
    is_right = as_sides(graph.vs["type"] if "type" in has else [None] * graph.vcount())
    return Plain(labels, ends[::2], ends[1::2], graph.is_directed(), is_right)


def to_igraph(plain: Plain) -> Any:
    with extra("igraph"):
        import igraph

    edges = zip(plain.sources.tolist(), plain.targets.tolist(), strict=True)
    graph = igraph.Graph(len(plain.labels), edges, directed=plain.is_directed)
    graph.vs["name"] = plain.labels.tolist()
    if plain.is_right is not None:
        graph.vs["type"] = plain.is_right.tolist()
    return graph


def as_sides(values: list[Any]) -> NDArray[np.bool_] | None:
    """Whether each node is on the right, if all have a side: 0 or 1, or false or true."""
    sides = pd.Index(values, dtype=object, tupleize_cols=False)
    return np.asarray(sides == 1) if ((sides == 0) | (sides == 1)).all() else None


def check_distinct(labels: Labels, place: str) -> None:
    if (at := first(labels.duplicated())) is not None:
        raise InputError(f"two nodes {place} have the label {labels[at : at + 1].tolist()[0]!r}")
