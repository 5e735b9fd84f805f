"""The graphs of the benchmarks, from the folder that LINKASSESS_DATA names."""

import json
import os
from pathlib import Path

import numpy as np

import linkassess as la
from linkassess._graph import AnyGraph

SNAP = {
    "ca-HepTh": ".txt",
    "wiki-Vote": ".txt",
    "soc-Epinions1": ".txt.gz",
    "web-NotreDame": ".txt.gz",
}


def data(name: str, folder: str = "bipartite") -> Path:
    return Path(os.environ["LINKASSESS_DATA"], folder, name)


def with_degrees(left: list[int], right: list[int]) -> la.BipartiteGraph:
    """A random graph with these degrees: Ryser's greedy construction, then a long chain."""
    room, targets = np.array(right), []
    for degree in left:
        targets.append(np.argsort(-room, kind="stable")[:degree])
        room[targets[-1]] -= 1
    assert not room.any(), "no graph has these degrees"
    sources = np.repeat(np.arange(len(left)), left)
    greedy = la.BipartiteGraph.from_edges(sources, np.concatenate(targets))
    return la.randomize(greedy, rounds=1000, rng=1)


def movielens_small(**options: object) -> la.BipartiteGraph:
    ratings = data("movielens-small/ratings.csv")
    return la.read_bipartite(ratings, left="movieId", right="userId", **options)


def snap(name: str, *, directed: bool = False) -> la.Graph | la.DiGraph:
    return la.read_graph(data(name + SNAP[name], "graphs"), directed=directed)


def skewed(kind: type[AnyGraph], nodes: int, draws: int) -> AnyGraph:
    """Both ends of an edge favour the same nodes: the k-th has a degree near c / sqrt(k)."""
    rng = np.random.default_rng(0)
    ends = (rng.random((2, draws)) ** 2 * nodes).astype(np.int64)
    return kind.from_edges(*rng.permutation(nodes)[ends])


GRAPHS = {
    "senate114": lambda: la.read_bipartite(data("senate114.csv"), layout="matrix"),
    "groceries": lambda: la.read_bipartite(data("groceries.csv"), layout="baskets"),
    "movielens-small": movielens_small,
    "MovieLens 1M degrees": lambda: with_degrees(
        **json.loads(data("movielens-1m-degrees.json").read_text())
    ),
    "retail": lambda: la.read_bipartite(data("retail.dat.gz"), layout="baskets"),
}

WITH_TRUTH = {
    "film series": lambda: (
        movielens_small(weight="rating", min_weight=4),
        la.GroundTruth.read(data("movielens-small/franchises.csv")),
    ),
    "drug classes": lambda: (
        la.read_bipartite(data("drug-targets.tsv"), left="drugbank_id", right="GeneID"),
        la.GroundTruth.read(data("drug-classes.csv")),
    ),
    "yeast complexes": lambda: (
        la.read_graph(data("yeast-collins.txt", "graphs")),
        la.GroundTruth.read(data("yeast-complexes.csv", "graphs")),
    ),
}
