"""Graphs of shapes that nothing was tuned to, each in every form that some call needs."""

from functools import cached_property
from pathlib import Path

import networkx
import numpy as np
import pandas as pd

import linkassess as la
from peers import to_igraph, to_networkit


def davis() -> np.ndarray:
    graph = networkx.davis_southern_women_graph()
    return np.array(networkx.convert_node_labels_to_integers(graph).edges).T


def scattered(nodes: int, edges: int, skew: int = 1) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.permutation(nodes)[(rng.random((2, edges)) ** skew * nodes).astype(np.int64)]


def with_hub(nodes: int) -> np.ndarray:
    """The first source has every other target."""
    spokes = np.arange(1, nodes, 2)
    return np.hstack([scattered(nodes, 2 * nodes), [np.zeros_like(spokes), spokes]])


def regular(nodes: int) -> np.ndarray:
    sources = np.arange(nodes).repeat(5)
    return np.array([sources, (sources + np.tile([1, 2, 3, 50, 51], nodes)) % nodes])


def staircase(nodes: int) -> np.ndarray:
    chances = np.outer(*[np.linspace(0, 1, nodes)] * 2)
    return np.array(np.nonzero(np.random.default_rng(0).random(chances.shape) < chances))


TINY, TEXT, LARGE = "Davis", "text labels", "ten times"
SHAPES = {
    TINY: davis,
    "dense": lambda: scattered(700, 300_000),
    "very sparse": lambda: scattered(400_000, 300_000),
    "left hub": lambda: with_hub(120_000),
    "right hub": lambda: (119_999 - with_hub(120_000))[::-1],
    "equal degrees": lambda: regular(60_000),
    "different degrees": lambda: staircase(1100),
    TEXT: lambda: scattered(30_000, 300_000, skew=2),
    LARGE: lambda: scattered(300_000, 3_000_000, skew=2),
}


class Case:
    """One list of edges, taken as bipartite, undirected and directed, and saved as text."""

    def __init__(self, shape: str, folder: Path) -> None:
        self.shape, self.folder, ends = shape, folder, SHAPES[shape]()
        self.edges = pd.DataFrame({"source": ends[0], "target": ends[1]})
        if shape == TEXT:
            self.edges = "item-" + self.edges.astype(str)
        self.ends = self.edges["source"], self.edges["target"]
        self.file = folder / "edges.txt"
        self.edges.to_csv(self.file, sep=" ", header=False, index=False)
        self.two_sided, self.graph, self.arcs = (
            kind.from_edges(*self.ends) for kind in (la.BipartiteGraph, la.Graph, la.DiGraph)
        )
        self.in_igraph, self.in_networkit = to_igraph(self.graph), to_networkit(self.graph)

    @cached_property
    def result(self) -> la.Assessment:
        return la.assess(self.two_sided, rng=1)


def afresh(graph: la.BipartiteGraph | la.Graph) -> la.BipartiteGraph | la.Graph:
    """Without what earlier calls have kept."""
    return graph._rewired(*graph._ends)
