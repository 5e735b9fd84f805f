"""The three labelled graphs."""

from typing import TypeAlias

from linkassess._graph.bipartite import SIDES, BipartiteGraph, Side
from linkassess._graph.one_mode import DiGraph, Graph

AnyGraph: TypeAlias = BipartiteGraph | Graph | DiGraph

__all__ = ["SIDES", "AnyGraph", "BipartiteGraph", "DiGraph", "Graph", "Side"]
